#include "actors/runs/changes.hpp"

#include <fmt/core.h>

namespace troupe::runs {

void intend_changes(FamilyUpdate& update, StoredRun& run, ChangeIntent intent) {
  if (!run.layer && !is_hosted_root(run)) {
    return;
  }
  run.change_intent = intent;
  update.journal(
      {.kind = EventKind::changes_pending, .run = run.id, .message = std::string(name_of(intent))});
  update.announce(run);
}

void settle_changes(FamilyUpdate& update, StoredRun& run, const Changes& changes) {
  run.change_intent.reset();
  update.effects.changes[run.id] = changes;
  update.journal({.kind = EventKind::changes_settled,
                  .run = run.id,
                  .message = outcome_text(name_of(changes.state), changes.message)});
}

void note_settled(FamilyUpdate& update, const NoteSettled& note) {
  auto& run = update.run(note.work.run);
  if (run.layer && run.layer->number == note.work.layer.number &&
      run.change_intent == note.work.intent) {
    settle_changes(update, run, note.changes);
  }
}

Result<Done> move_changes(FamilyUpdate& update, const RunRecord& run, const MoveChanges& request) {
  if (update.is_open()) {
    return fail(Fault::conflict,
                fmt::format("the family of run {} is still at work; see `troupe wait {}`",
                            run.id.text, run.lineage.root.text));
  }
  const auto state = run.changes.state;
  const bool undo = request.intent == ChangeIntent::undo;
  if (state != (undo ? ChangeState::applied : ChangeState::kept)) {
    return fail(
        Fault::conflict,
        fmt::format("there is nothing to {}: run {} has {}", name_of(request.intent), run.id.text,
                    state == ChangeState::none ? "no changes"
                                               : fmt::format("its changes {}", name_of(state))));
  }
  if (run.state == RunState::skipped) {
    return fail(Fault::conflict,
                fmt::format("run {0} was skipped, so what its `when` changed is never applied; "
                            "`troupe diff {0}` shows it",
                            run.id.text));
  }
  auto& owner = update.run(changes_owner(run));
  if ((run.about && request.on_demand) || (run.hosted && owner.role != Role::root)) {
    return fail(Fault::conflict,
                "a forge job's changes are published by `troupe node`, and only as its whole "
                "family's; `troupe diff` shows them");
  }
  if (run.hosted) {
    update.effects.by_hand = true;
    owner.on_demand = owner.on_demand || request.on_demand;
  }
  intend_changes(update, owner, request.intent);
  return Done{};
}

}  // namespace troupe::runs
