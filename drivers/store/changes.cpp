// What is to happen to a run's changes, and what did.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

// A forge has to hear of every end, and the family holds its subject until it has.
void intend_changes(Transaction& tx, const RunId& run, ChangeIntent intent) {
  if (any_row(tx,
              "UPDATE runs SET change_intent = $2 WHERE id = $1 "
              "AND (layer_attempt IS NOT NULL OR (forge IS NOT NULL AND parent_id IS NULL)) "
              "RETURNING 1",
              run, intent)) {
    tx.journal(
        {.kind = EventKind::changes_pending, .run = run, .message = std::string(name_of(intent))});
    announce(tx, run);
  }
}

void note_changes(Transaction& tx, const RunId& run, const Changes& changes) {
  tx.db.run("UPDATE runs SET change_intent = NULL, changes = $2 WHERE id = $1", run,
            encode(changes));
  tx.journal({.kind = EventKind::changes_settled,
              .run = run,
              .message = fmt::format("{}{}{}", name_of(changes.state),
                                     changes.message.empty() ? "" : ": ", changes.message)});
}

Result<std::vector<Unsettled>> perform(Transaction& tx, const ListUnsettled& /*request*/) {
  std::vector<Unsettled> list;
  for (const auto& row : tx.db.run("SELECT id, layer_run, layer_attempt, change_intent FROM runs "
                                   "WHERE change_intent IS NOT NULL AND (forge IS NULL OR "
                                   "parent_id IS NOT NULL) AND home_node = $1 ORDER BY ended_at",
                                   tx.node)) {
    auto& [run, layer, intent, superseded] = list.emplace_back();
    row.read(run, layer.run, layer.number, intent);
    if (layer.run != run) {
      superseded = attempt_ids(tx.db.run(
          "SELECT id, attempts FROM runs WHERE id = $1 UNION ALL SELECT id, attempts FROM runs "
          "WHERE root_id = $1 AND parent_id IS NOT NULL AND state = 'completed' AND id <> $2",
          run, layer.run));
    }
  }
  return list;
}

Result<Done> perform(Transaction& tx, const NoteSettled& request) {
  const auto& [run, layer, intent, superseded] = request.work;
  if (any_row(tx, "SELECT 1 FROM runs WHERE id = $1 AND layer_attempt = $2 AND change_intent = $3",
              run, layer.number, intent)) {
    note_changes(tx, run, request.changes);
  }
  return Done{};
}

Result<RunRecord> perform(Transaction& tx, const MoveChanges& request) {
  auto run = find_run(tx, request.run);
  if (!run) {
    return run;
  }
  if (is_family_open(tx, run->lineage.root)) {
    return fail(Fault::conflict, fmt::format("the family of run {} is still at work; see `troupe "
                                             "wait {}`",
                                             run->id.text, run->lineage.root.text));
  }
  const auto state = run->changes.state;
  const bool undo = request.intent == ChangeIntent::undo;
  if (state != (undo ? ChangeState::applied : ChangeState::kept)) {
    return fail(
        Fault::conflict,
        fmt::format("there is nothing to {}: run {} has {}", name_of(request.intent), run->id.text,
                    state == ChangeState::none ? "no changes"
                                               : fmt::format("its changes {}", name_of(state))));
  }
  const auto& owner = changes_owner(*run);
  if ((run->about && request.on_demand) || (run->hosted && owner != run->lineage.root)) {
    return fail(Fault::conflict,
                "a forge job's changes are published by `troupe node`, and only as its whole "
                "family's; `troupe diff` shows them");
  }
  tx.db.run("UPDATE publications SET by_hand = 1 WHERE root_id = $1", owner);
  if (run->hosted && request.on_demand) {
    tx.db.run("UPDATE runs SET on_demand = 1 WHERE id = $1", owner);
  }
  intend_changes(tx, owner, request.intent);
  return load_run(tx, run->id);
}

}  // namespace troupe
