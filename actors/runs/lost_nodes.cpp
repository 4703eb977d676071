#include "actors/runs/lost_nodes.hpp"

#include <fmt/core.h>

#include "actors/runs/abandoning.hpp"
#include "actors/runs/attempts.hpp"
#include "actors/runs/changes.hpp"
#include "actors/runs/commands.hpp"
#include "actors/runs/endings.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

void end_own_open_family(FamilyUpdate& update, const std::string& cause) {
  if (update.is_open() && update.root().home_node == update.node) {
    halt_family(update, cause);
    static_cast<void>(cancel(update, update.root().id));  // An open family can always be cancelled.
  }
}

bool is_superseded(const FamilyUpdate& update, const StoredRun& run, int attempt,
                   const Absence& absence) {
  const bool is_last = attempt == run.last_attempt && attempt > run.earlier_attempts;
  if (!is_last || !next_state(run.state, RunEvent::reopen)) {
    return true;
  }
  return run.role == Role::root ? absence.later_run_began : !update.is_open() || update.is_halted();
}

// From here on, the attempt is like any that a restarted node finds running.
void reopen_attempt(FamilyUpdate& update, StoredRun& run, StoredAttempt& attempt) {
  transition(run, RunEvent::reopen, update.now);
  run.change_intent.reset();
  update.effects.changes[run.id] = std::nullopt;
  update.root().reserved_usd = attempt.kept_usd;
  attempt.state = run.state;
  attempt.verdict.reset();
  attempt.ended_at.reset();
  attempt.loss.reset();
  attempt.kept_usd = 0;
  update.journal({run.id, attempt.number},
                 {.kind = EventKind::corrected, .state = run.state, .message = "its node is back"});
  update.announce(run);
}

}  // namespace

void lose_attempt(FamilyUpdate& update, const LoseAttempt& loss, const LostNodes& lost_nodes) {
  auto* attempt = update.attempt(loss.attempt);
  if (attempt == nullptr || attempt->state != RunState::running ||
      !lost_nodes.contains(attempt->node)) {
    return;
  }
  attempt->loss = LossState::lost;
  attempt->kept_usd = update.root().reserved_usd;
  update.run(loss.attempt.run).reserved_usd = 0;
  const Verdict verdict{RunState::unknown_exit, Reason::node_lost,
                        fmt::format("the lease of {} ran out", attempt->node)};
  conclude_attempt(update,
                   {loss.attempt, verdict, Recorder::worker_supervisor, update.now, loss.retry_at});
}

void keep_stranded_changes(FamilyUpdate& update, const LostNodes& lost_nodes) {
  for (auto& run : update.family.runs) {
    if (run.change_intent == ChangeIntent::keep && !is_hosted_root(run) &&
        lost_nodes.contains(run.home_node)) {
      settle_changes(update, run,
                     {.state = ChangeState::kept,
                      .message = "they are on " + run.home_node + ", which is lost"});
    }
  }
}

void take_back(FamilyUpdate& update, const Absence& absence) {
  if (auto& root = update.root(); absence.later_run_began) {
    end_own_open_family(update, "a later run on its issue began while its node was away");
    if (root.change_intent == ChangeIntent::apply && !absence.applied_by_hand &&
        root.home_node == update.node) {
      intend_changes(update, root, ChangeIntent::keep);
    }
  }
  for (auto& run : update.family.runs) {
    for (auto& attempt : run.attempts) {
      if (attempt.loss != LossState::lost || attempt.node != update.node) {
        continue;
      }
      if (is_superseded(update, run, attempt.number, absence)) {
        attempt.loss = LossState::superseded;
      } else {
        reopen_attempt(update, run, attempt);
      }
    }
  }
}

void write_off(FamilyUpdate& update) {
  const auto cause = fmt::format("its files were lost when {} was replaced", update.node);
  end_own_open_family(update, cause);
  const Changes lost{.state = ChangeState::kept, .message = cause};
  for (auto& run : update.family.runs) {
    if (!run.change_intent || run.home_node != update.node) {
      continue;
    }
    if (is_hosted_root(run)) {  // Its publisher settles the changes once it has told the forge.
      update.announce(run);
      update.effects.shipment = Shipment{lost};
    } else {
      settle_changes(update, run, lost);
    }
  }
}

void end_work_for_removed(FamilyUpdate& update, const std::string& node) {
  end_whole_family(update, {RunState::cancelled, Reason::node_lost,
                            fmt::format("its node {} has been removed", node)});
  for (auto& run : update.family.runs) {
    if (run.change_intent && run.change_intent != ChangeIntent::keep) {
      intend_changes(update, run, ChangeIntent::keep);
    }
  }
  keep_stranded_changes(update, {node});
}

}  // namespace troupe::runs
