// All that a worker session needs to know about its attempt.

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

Result<Inheritance> load_inheritance(Transaction& tx, const Lineage& lineage) {
  Inheritance inheritance;
  std::string declared;
  std::string loop;
  tx.db
      .run(
          "SELECT base_run, base_attempt, declared, COALESCE(loop, '') FROM families "
          "WHERE root_id = $1",
          lineage.root)
      .at(0)
      .read(inheritance.base.run, inheritance.base.number, declared, loop);
  inheritance.declared =
      decode<std::vector<Declaration>>(declared).value_or(std::vector<Declaration>());
  if (lineage.role != Role::repair) {
    return inheritance;
  }
  inheritance.findings = decode<LoopRecord>(loop).value_or(LoopRecord{}).outcomes;
  return load_spec(tx, lineage.root).map([&](const RunSpec& root) {
    inheritance.task = root.task;
    return inheritance;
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
      "cancel_requested = 1 OR fate IS NOT NULL "
      "FROM attempts JOIN runs ON runs.id = attempts.run_id "
      "WHERE run_id = $1 AND number = $2 AND (attempts.state = 'running' OR fate = 'superseded')",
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
  if (source == Source::forge) {
    auto occasion = load_occasion(tx, root);
    if (!occasion) {
      return failure_of(occasion);
    }
    job.occasion = std::move(*occasion);
  }
  if (role != Role::root) {
    auto inheritance = load_inheritance(tx, job.lineage);
    if (!inheritance) {
      return failure_of(inheritance);
    }
    job.inheritance = std::move(*inheritance);
  }
  return job;
}

}  // namespace troupe
