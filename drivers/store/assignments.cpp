// All that a worker session needs to know about its attempt.

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

Result<FamilyContext> load_family_context(Transaction& tx, const Lineage& lineage) {
  FamilyContext family_context;
  std::string declared;
  std::string loop;
  tx.db
      .run(
          "SELECT base_run, base_attempt, declared, COALESCE(loop, '') FROM families "
          "WHERE root_id = $1",
          lineage.root)
      .at(0)
      .read(family_context.base.run, family_context.base.number, declared, loop);
  family_context.declared =
      decode<std::vector<Declaration>>(declared).value_or(std::vector<Declaration>());
  if (lineage.role != Role::repair) {
    return family_context;
  }
  family_context.findings = decode<LoopRecord>(loop).value_or(LoopRecord{}).outcomes;
  return load_spec(tx, lineage.root).map([&](const RunSpec& root) {
    family_context.task = root.task;
    return family_context;
  });
}

void count_earlier_use(Transaction& tx, Assignment& job) {
  if (job.attempt.number > 1) {
    for (const auto& earlier : load_attempts(tx, job.attempt.run)) {
      job.spent = job.spent || earlier.usage.turns > 0;
      if (earlier.number > job.attempt.number - job.tries) {
        job.used = job.used + earlier.usage;
      }
    }
  }
  if (job.lineage.role != Role::root) {
    const auto own_turns = job.used.turns;
    job.used = family_usage(tx, job.lineage.root);
    job.used.turns = own_turns;
  }
}

}  // namespace

Result<RunSpec> load_spec(Transaction& tx, const RunId& run) {
  const auto stored =
      sole_value<std::string>(tx, "SELECT spec FROM run_specs WHERE run_id = $1", run);
  if (auto spec = decode<RunSpec>(stored)) {
    return std::move(*spec);
  }
  return fail(Fault::internal, "the run's stored settings cannot be read");
}

// A retry by hand starts the family anew.
AttemptId first_attempt(Transaction& tx, const RunId& root) {
  return {root, sole_value<int>(tx, "SELECT earlier_attempts + 1 FROM runs WHERE id = $1", root)};
}

// So does a retry on another node, which has none of the earlier attempts' files.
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

Result<std::optional<Assignment>> perform(Transaction& tx, const LoadAssignment& request) {
  const auto rows = tx.db.run(
      "SELECT source, trigger_id, pattern, scheduled_for, role, root_id, parent_id, depth, prompt, "
      "worker_kind, boot_id, number - earlier_attempts, max_attempts, pid IS NOT NULL, "
      "cancel_requested = 1 OR loss_state IS NOT NULL "
      "FROM attempts JOIN runs ON runs.id = attempts.run_id "
      "WHERE run_id = $1 AND number = $2 AND (attempts.state = 'running' OR loss_state = "
      "'superseded')",
      request.attempt.run, request.attempt.number);
  if (rows.empty()) {
    return std::optional<Assignment>();
  }
  Assignment job{.attempt = request.attempt};
  auto& [source, trigger, pattern, scheduled_for] = job.origin;
  auto& [role, root, parent, depth, prompt] = job.lineage;
  rows[0].read(source, trigger, pattern, scheduled_for, role, root, parent, depth, prompt, job.kind,
               job.boot_id, job.tries, job.max_attempts, job.began, job.cancel_requested);
  auto spec = load_spec(tx, job.attempt.run);
  if (!spec) {
    return failure_of(spec);
  }
  job.spec = std::move(*spec);
  job.first = first_attempt_here(tx, root);
  count_earlier_use(tx, job);
  if (job.spec.hosted && role == Role::root) {
    auto forge_context = load_forge_context(tx, root);
    if (!forge_context) {
      return failure_of(forge_context);
    }
    job.forge_context = std::move(*forge_context);
  }
  if (role != Role::root) {
    auto family_context = load_family_context(tx, job.lineage);
    if (!family_context) {
      return failure_of(family_context);
    }
    job.family_context = std::move(*family_context);
  }
  return job;
}

}  // namespace troupe
