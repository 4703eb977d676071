// The store's side of the outbox chainer and of the loop executor.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Strikes the follow-up off, and gives the family's root. None if it was not due.
std::optional<RunId> take(Transaction& tx, const RunId& run, FollowUp kind) {
  return first_value<RunId>(
      tx, "UPDATE runs SET follow_up = NULL WHERE id = $1 AND follow_up = $2 RETURNING root_id",
      run, kind);
}

void add_declarations(Transaction& tx, const RunId& root, const std::vector<Declaration>& more) {
  const auto stored =
      sole_value<std::string>(tx, "SELECT declared FROM families WHERE root_id = $1", root);
  auto all = decode<std::vector<Declaration>>(stored);
  if (!all) {
    throw sql::Error(Fault::internal, "the family's stored events cannot be read");
  }
  all->insert(all->end(), more.begin(), more.end());
  tx.db.run("UPDATE families SET declared = $2 WHERE root_id = $1", root, encode(*all));
}

}  // namespace

Result<std::optional<RunId>> perform(Transaction& tx, const NextFollowUp& request) {
  return first_value<RunId>(
      tx,
      "SELECT id FROM runs WHERE follow_up = $1 AND home_node = $2 ORDER BY ended_at, seq LIMIT 1",
      request.kind, tx.node);
}

Result<ParentRun> perform(Transaction& tx, const LoadParent& request) {
  auto run = load_run(tx, request.run);
  auto spec = load_spec(tx, run.id);
  if (!spec) {
    return failure_of(spec);
  }
  ParentRun parent{.attempt = {run.id, static_cast<int>(run.attempts.size())},
                   .first = first_attempt_here(tx, run.lineage.root),
                   .origin = std::move(run.origin),
                   .lineage = std::move(run.lineage),
                   .spec = std::move(*spec)};
  std::string declared;
  std::string loop;
  tx.db
      .run(
          "SELECT on_demand, declared, COALESCE(loop, '') FROM runs "
          "JOIN families ON families.root_id = runs.root_id WHERE id = $1",
          run.id)
      .at(0)
      .read(parent.on_demand, declared, loop);
  auto declarations = decode<std::vector<Declaration>>(declared);
  parent.loop = decode<LoopRecord>(loop);
  if (!declarations || (!loop.empty() && !parent.loop)) {
    return fail(Fault::internal, "the family's stored record cannot be read");
  }
  parent.declared = std::move(*declarations);
  if (parent.loop && parent.loop->awaited) {
    parent.awaited = load_run(tx, *parent.loop->awaited);
  }
  return parent;
}

Result<Done> perform(Transaction& tx, const NoteOutbox& request) {
  const auto root = take(tx, request.parent, FollowUp::outbox);
  if (!root) {
    return Done{};
  }
  if (request.halt) {
    halt_family(tx, *root, *request.halt);
  }
  const auto children = is_halted(tx, *root) ? std::span<const NewRun>() : request.children;
  tx.db.run("UPDATE runs SET refusals = $2 WHERE id = $1", request.parent,
            encode(request.refusals));
  add_declarations(tx, *root, request.declared);
  tx.journal({.kind = EventKind::outbox_read,
              .run = request.parent,
              .message = fmt::format("{} queued, {} declared, {} refused{}{}", children.size(),
                                     request.declared.size(), request.refusals.size(),
                                     request.remark.empty() ? "" : "; ", request.remark)});
  for (const auto& child : children) {
    insert_run(tx, child);
  }
  advance_family(tx, *root);
  return Done{};
}

Result<Done> perform(Transaction& tx, const AdvanceLoop& request) {
  const auto& root = request.root;
  const auto stored = load_run(tx, root).loop.value_or(LoopRecord{});
  if (stored.awaited != request.after || !take(tx, root, FollowUp::loop)) {
    return Done{};
  }
  if (is_halted(tx, root)) {
    advance_family(tx, root);
  } else if (request.next) {
    tx.db.run("UPDATE families SET loop = $2 WHERE root_id = $1", root, encode(request.loop));
    insert_run(tx, *request.next);
  } else {
    close_family(tx, root, request.loop);
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const SetAside& request) {
  if (const auto root = take(tx, request.run, request.kind)) {
    halt_family(tx, *root, "internal-error: " + request.cause);
    advance_family(tx, *root);
  }
  return Done{};
}

}  // namespace troupe
