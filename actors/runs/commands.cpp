#include "actors/runs/commands.hpp"

#include <fmt/core.h>

#include "actors/runs/attempts.hpp"
#include "actors/runs/changes.hpp"
#include "actors/runs/endings.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

void cancel_unended(FamilyUpdate& update, StoredRun& run, const std::string& cause) {
  const AttemptId last{run.id, run.last_attempt};
  if (run.state == RunState::running) {
    run.cancel_requested = true;
    update.journal(last, {.kind = EventKind::cancel_requested, .message = cause});
  } else if (run.state == RunState::manual_required) {
    cancel_attempt(update, last);
  } else {
    end_run(update, run, {RunState::cancelled, Reason::cancelled, cause});
  }
}

void cancel_family(FamilyUpdate& update, const std::string& cause) {
  halt_family(update, "it was cancelled");
  update.journal({.kind = EventKind::cancel_requested, .run = update.root().id, .message = cause});
  for (auto& run : update.family.runs) {
    if (!has_ended(run.state)) {
      cancel_unended(update, run, cause);
    }
  }
  if (update.is_open()) {  // The family's last run may have been lost with its node.
    advance_family(update);
  }
}

// The forge is told anew, so that its comment no longer asks.
void withdraw_question(FamilyUpdate& update, StoredRun& run, const std::string& cause) {
  run.awaits_answer = false;
  transition(run, RunEvent::withdraw_question, update.now,
             Verdict{RunState::cancelled, Reason::cancelled, cause});
  update.journal(
      {.kind = EventKind::ended, .run = run.id, .state = run.state, .reason = Reason::cancelled});
  if (run.is_hosted) {
    intend_changes(update, run, ChangeIntent::keep);
  }
}

std::optional<std::string> why_not_retried(const StoredRun& run, const RunId& root,
                                           ChangeState changes) {
  const auto& id = run.id.text;
  if (run.role != Role::root) {
    return fmt::format(
        "run {} belongs to the family of {}, which cannot be retried; submit a new run, or use "
        "`troupe apply` and `troupe loop run`",
        id, root.text);
  }
  if (run.continued_by) {
    return fmt::format("run {} has been continued as run {}; retry that one", id,
                       run.continued_by->text);
  }
  if (!next_state(run.state, RunEvent::retry_by_hand)) {
    return fmt::format("run {} is {}; only a run that ended without success can be retried", id,
                       name_of(run.state));
  }
  if (changes == ChangeState::pending) {
    return fmt::format("the changes of run {} are still being dealt with; try again in a moment",
                       id);
  }
  if (changes == ChangeState::applied) {
    return fmt::format(
        "the changes of run {0} are in its folder; use `troupe undo {0}` first, or submit a new "
        "run to build on them",
        id);
  }
  return std::nullopt;
}

}  // namespace

bool supersede_lost_attempts(StoredRun& run) {
  bool found = false;
  for (auto& attempt : run.attempts) {
    if (attempt.loss == LossState::lost) {
      attempt.loss = LossState::superseded;
      found = true;
    }
  }
  return found;
}

Result<Done> cancel(FamilyUpdate& update, const RunId& id, bool on_demand,
                    const std::string& cause) {
  auto& run = update.run(id);
  if (run.state == RunState::cancelled) {
    return Done{};
  }
  if (run.role == Role::root && update.is_open()) {
    cancel_family(update, cause);
  } else if (!has_ended(run.state)) {
    cancel_unended(update, run, cause);
  } else if (run.awaits_answer) {
    withdraw_question(update, run, cause);
  } else if (supersede_lost_attempts(run)) {
    update.journal({.kind = EventKind::cancel_requested,
                    .run = id,
                    .message = "it will be stopped if its node comes back"});
  } else {
    return fail(Fault::conflict,
                fmt::format("run {} has already ended as {}", id.text, name_of(run.state)));
  }
  run.on_demand = run.on_demand || (on_demand && is_hosted_root(run));
  return Done{};
}

Result<Done> retry_by_hand(FamilyUpdate& update, const RunId& id, ChangeState changes,
                           bool on_demand) {
  auto& run = update.run(id);
  if (const auto why = why_not_retried(run, update.root().id, changes)) {
    return fail(Fault::conflict, *why);
  }
  transition(run, RunEvent::retry_by_hand, update.now);
  run.earlier_attempts = run.last_attempt;
  run.cancel_requested = false;
  run.ready_at = update.now;
  run.counts_as_start = false;
  run.layer.reset();
  run.on_demand = on_demand && !run.has_subject;  // Only a service answers on an issue.
  update.effects.changes[id] = std::nullopt;
  if (run.is_hosted) {
    update.effects.by_hand = false;
  }
  update.announce(run);
  update.journal({.kind = EventKind::requeued, .run = id, .state = run.state});
  return Done{};
}

}  // namespace troupe::runs
