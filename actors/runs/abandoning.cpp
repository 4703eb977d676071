#include "actors/runs/abandoning.hpp"

#include "actors/runs/attempts.hpp"
#include "actors/runs/changes.hpp"
#include "actors/runs/endings.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

void end_unheard(FamilyUpdate& update, StoredRun& run, Verdict verdict) {
  if (run.state == RunState::held) {
    transition(run, RunEvent::release, update.now);
  }
  if (run.state == RunState::queued) {
    end_run(update, run, verdict);
    return;
  }
  verdict.state = run.state == RunState::running ? RunState::unknown_exit : RunState::cancelled;
  finish_attempt(update, {{run.id, run.last_attempt}, verdict, Recorder::user, update.now});
}

}  // namespace

void end_whole_family(FamilyUpdate& update, const Verdict& verdict) {
  if (update.is_open()) {
    halt_family(update, verdict.message);
  }
  for (auto& run : update.family.runs) {
    run.follow_up.reset();
  }
  for (auto& run : update.family.runs) {
    if (!has_ended(run.state)) {
      end_unheard(update, run, verdict);
    }
  }
  if (update.is_open()) {
    advance_family(update);
  }
}

void set_aside_after_restore(FamilyUpdate& update) {
  const std::string cause =
      "the store was restored from a backup, and this work may have been done since";
  end_whole_family(update, {RunState::refused, Reason::restored, cause});
  for (auto& run : update.family.runs) {
    if (run.change_intent == ChangeIntent::undo) {
      run.change_intent.reset();
    } else if (run.change_intent) {
      settle_changes(update, run,
                     run.attempts.empty() ? Changes{.state = ChangeState::none}
                                          : Changes{.state = ChangeState::kept, .message = cause});
    }
  }
}

}  // namespace troupe::runs
