#include "drivers/store/assignments.hpp"

#include <algorithm>

#include "drivers/store/codecs.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/runs.hpp"
#include "messages/stored_family.hpp"

namespace troupe {
namespace {

// A retry on another node starts the family anew, since that node has none of the earlier files.
AttemptId first_attempt_here(Transaction& tx, const RunId& root) {
  auto first = first_attempt(tx, root);
  if (!tx.node.empty()) {
    const int last_elsewhere = sole_value<int>(
        tx, "SELECT COALESCE(MAX(number), 0) FROM attempts WHERE run_id = $1 AND node <> $2", root,
        tx.node);
    first.number = std::max(first.number, last_elsewhere + 1);
  }
  return first;
}

}  // namespace

Result<std::optional<Assignment>> load_assignment(Transaction& tx, const AttemptId& attempt) {
  const auto rows = tx.db.run(
      "SELECT source, trigger_id, pattern, scheduled_for, role, root_id, parent_id, depth, prompt, "
      "worker_kind, boot_id, number - earlier_attempts, max_attempts, pid IS NOT NULL, "
      "cancel_requested = 1 OR loss_state IS NOT NULL, messages, messages_given "
      "FROM attempts JOIN runs ON runs.id = attempts.run_id "
      "WHERE run_id = $1 AND number = $2 AND (attempts.state = $3 OR loss_state = $4)",
      attempt.run, attempt.number, RunState::running, LossState::superseded);
  if (rows.empty()) {
    return std::optional<Assignment>();
  }
  Assignment job{.attempt = attempt};
  auto& [source, trigger, pattern, scheduled_for] = job.origin;
  auto& [role, root, parent, depth, prompt] = job.lineage;
  int messages = 0;
  rows[0].read(source, trigger, pattern, scheduled_for, role, root, parent, depth, prompt, job.kind,
               job.boot_id, job.tries, job.max_attempts, job.began, job.cancel_requested, messages,
               job.messages_given);
  job.messages = messages > 0 ? load_messages(tx, attempt.run) : std::vector<Message>();
  auto spec = load_spec(tx, attempt.run);
  if (!spec) {
    return failure_of(spec);
  }
  job.spec = std::move(*spec);
  job.first = first_attempt_here(tx, root);
  return job;
}

Result<FamilyContext> load_family_context(Transaction& tx, const Lineage& lineage) {
  FamilyContext context;
  std::string declared;
  std::string loop;
  tx.db
      .run(
          "SELECT base_run, base_attempt, declared, COALESCE(loop, '') FROM families "
          "WHERE root_id = $1",
          lineage.root)
      .at(0)
      .read(context.base.run, context.base.number, declared, loop);
  context.declared = decode<std::vector<Declaration>>(declared).value_or(context.declared);
  const auto record = decode<LoopRecord>(loop).value_or(LoopRecord{});
  context.failed_check = record.checks ? record.checks->failure : std::nullopt;
  if (lineage.role != Role::repair) {
    return context;
  }
  context.findings = record.outcomes;
  return load_spec(tx, lineage.root).map([&](const RunSpec& root) {
    context.task = root.task;
    return context;
  });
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
  parent.actions = load_actions(tx, parent.lineage.root);
  if (parent.loop && parent.loop->awaited) {
    parent.awaited = load_run(tx, *parent.loop->awaited);
  }
  return parent;
}

}  // namespace troupe
