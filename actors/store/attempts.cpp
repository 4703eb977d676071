// What worker sessions and their supervisor ask and report about an attempt.

#include "actors/runs/attempts.hpp"

#include <utility>

#include "actors/runs/continuations.hpp"
#include "actors/runs/forge_events.hpp"
#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/lost_nodes.hpp"
#include "actors/store/families.hpp"
#include "actors/store/hosted_rules.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/assignments.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/spending.hpp"
#include "drivers/store/subjects.hpp"
#include "drivers/store/threads.hpp"

namespace troupe {
namespace {

Result<Done> add_context(Transaction& tx, Assignment& job) {
  if (job.lineage.role != Role::root) {
    return load_family_context(tx, job.lineage).map([&](FamilyContext context) {
      job.family_context = std::move(context);
      return Done{};
    });
  }
  if (job.spec.hosted) {
    return load_forge_context(tx, job.lineage.root).map([&](ForgeContext context) {
      if (has_rule_life(job.origin, job.spec)) {
        add_rule_history(tx, job, context);
      }
      job.forge_context = std::move(context);
      return Done{};
    });
  }
  return Done{};
}

}  // namespace

Result<std::optional<Assignment>> perform(Transaction& tx, const LoadAssignment& request) {
  auto found = load_assignment(tx, request.attempt);
  if (!found || !*found) {
    return found;
  }
  auto& job = **found;
  const bool is_root = job.lineage.role == Role::root;
  const auto attempts =
      job.attempt.number > 1 ? load_attempts(tx, job.attempt.run) : std::vector<AttemptRecord>();
  runs::count_earlier_use(
      job, attempts, is_root ? std::nullopt : std::optional(family_usage(tx, job.lineage.root)));
  if (is_root && job.spec.first_limits) {
    job.earlier = runs::work_to_continue(load_continued_runs(tx, job.attempt.run), job.kind);
  }
  runs::take_over_from_attempts(job, attempts);
  if (const auto added = add_context(tx, job); !added) {
    return failure_of(added);
  }
  return found;
}

Result<Done> perform(Transaction& tx, const NoteStarted& request) {
  update_family(tx, request.attempt.run,
                [&](auto& update) { runs::note_started(update, request); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteProgress& request) {
  update_family(tx, request.attempt.run,
                [&](auto& update) { runs::note_progress(update, request); });
  if (request.usage.cost_usd) {
    save_cost_mark(tx, request.attempt, *request.usage.cost_usd);
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteSetup& request) {
  if (save_setup(tx, request.attempt.run, request.setup)) {
    tx.journal(runs::journal_entry_for(request));
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteManualRequired& request) {
  update_family(tx, request.attempt.run,
                [&](auto& update) { runs::await_person(update, request.attempt); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const FinishAttempt& request) {
  update_family(tx, request.attempt.run,
                [&](auto& update) { runs::finish_attempt(update, request); });
  if (request.verdict.state == RunState::cancelled &&
      request.verdict.message == runs::outdated_commit) {
    refund_round(tx, request.attempt.run);
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const LoseAttempt& request) {
  const auto lost_nodes = load_lost_nodes(tx);
  update_family(tx, request.attempt.run,
                [&](auto& update) { runs::lose_attempt(update, request, lost_nodes); });
  return Done{};
}

}  // namespace troupe
