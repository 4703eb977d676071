#include "actors/runs/attempts.hpp"

#include <fmt/core.h>

#include "actors/runs/endings.hpp"
#include "actors/runs/reservations.hpp"
#include "actors/runs/steering.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

// An attempt is open while it runs or waits for a person.
StoredAttempt* find_open(FamilyUpdate& update, const AttemptId& id) {
  auto* attempt = update.attempt(id);
  return attempt != nullptr && !attempt->ended_at ? attempt : nullptr;
}

void note_pids(FamilyUpdate& update, const AttemptId& id, const Pids& pids) {
  if (auto& known = update.attempt(id)->pids; !known) {
    known = pids;
    update.journal(id, {.kind = EventKind::started});
  }
}

// A power loss or a lost node takes the meter with it, but not the readings that were stored.
Usage final_usage(const Usage& stored, const Usage& reported) {
  if (stored.tokens() <= reported.tokens()) {
    return reported;
  }
  auto usage = stored;
  usage.estimated = true;
  return usage;
}

void note_last_reading(StoredAttempt& attempt, const FinishAttempt& finish) {
  attempt.usage = final_usage(attempt.usage, finish.usage);
  if (!finish.refused_hosts.empty()) {
    attempt.refused_hosts = finish.refused_hosts;
  }
}

// The verdict of a superseded attempt comes too late to count, but its money was spent.
void account_for_superseded(FamilyUpdate& update, StoredAttempt& attempt,
                            const FinishAttempt& finish) {
  attempt.loss.reset();
  attempt.kept_usd = 0;
  note_last_reading(attempt, finish);
  book_usage(update, finish.attempt.run, attempt.usage, finish.ended_at);
  update.journal(finish.attempt,
                 {.kind = EventKind::superseded,
                  .message = fmt::format("its node came back too late, and saw it end as {}",
                                         name_of(finish.verdict.state))});
}

void close_attempt(FamilyUpdate& update, const FinishAttempt& finish) {
  auto& attempt = *update.attempt(finish.attempt);
  const auto& verdict = finish.verdict;
  attempt.state = verdict.state;
  attempt.verdict = verdict;
  attempt.waiting.clear();
  attempt.ended_at = finish.ended_at;
  note_last_reading(attempt, finish);
  update.journal(finish.attempt, {.kind = EventKind::attempt_ended,
                                  .state = verdict.state,
                                  .reason = verdict.reason,
                                  .message = verdict.message,
                                  .by = finish.by});
}

void queue_retry(FamilyUpdate& update, StoredRun& run, const FinishAttempt& finish) {
  transition(run, RunEvent::schedule_retry, update.now);
  run.retrying = true;
  run.ready_at = finish.retry_at.value_or(update.now);
  run.earlier_attempts += finish.is_void ? 1 : 0;
  update.journal(
      finish.attempt,
      {.kind = EventKind::retry_scheduled,
       .state = RunState::queued,
       .message = finish.retry_at ? "the next attempt is due at " + format_instant(run.ready_at)
                                  : "the work goes on in a further attempt"});
}

}  // namespace

void note_started(FamilyUpdate& update, const NoteStarted& note) {
  if (find_open(update, note.attempt) == nullptr) {
    return;
  }
  note_pids(update, note.attempt, note.pids);
  if (note.adopted) {
    update.journal(note.attempt, {.kind = EventKind::adopted});
  }
}

void note_progress(FamilyUpdate& update, const NoteProgress& note) {
  auto* attempt = find_open(update, note.attempt);
  if (attempt == nullptr) {
    return;
  }
  const bool waits = !note.waiting.empty();
  if (attempt->waiting.empty() == waits) {
    update.journal(note.attempt,
                   {.kind = waits ? EventKind::provider_waiting : EventKind::provider_answered,
                    .message = note.waiting});
  }
  attempt->usage = note.usage;
  attempt->waiting = note.waiting;
}

Event journal_entry_for(const NoteSetup& note) {
  const auto& setup = note.setup;
  const auto rerun =
      setup.rerun ? fmt::format(", and for the run's own files {}", name_of(*setup.rerun)) : "";
  return {.kind = EventKind::setup,
          .run = note.attempt.run,
          .attempt = note.attempt.number,
          .message = std::string(name_of(setup.state)) + rerun};
}

void await_person(FamilyUpdate& update, const AttemptId& id) {
  auto* attempt = find_open(update, id);
  if (attempt == nullptr || attempt->state != RunState::running) {
    return;
  }
  auto& run = update.run(id.run);
  if (run.cancel_requested) {
    cancel_attempt(update, id);
    return;
  }
  transition(run, RunEvent::await_person, update.now);
  attempt->state = run.state;
  update.journal(id, {.kind = EventKind::manual_required, .state = run.state});
}

void finish_attempt(FamilyUpdate& update, const FinishAttempt& finish) {
  auto* attempt = update.attempt(finish.attempt);
  if (attempt != nullptr && attempt->loss == LossState::superseded) {
    account_for_superseded(update, *attempt, finish);
  } else if (attempt != nullptr && !attempt->ended_at) {
    auto settled = finish;
    settled.usage = final_usage(attempt->usage, finish.usage);
    settle_attempt(update, update.run(finish.attempt.run), settled);
    conclude_attempt(update, settled);
  }
}

void conclude_attempt(FamilyUpdate& update, const FinishAttempt& finish) {
  auto& run = update.run(finish.attempt.run);
  if (finish.pids) {
    note_pids(update, finish.attempt, *finish.pids);
  }
  close_attempt(update, finish);
  if (finish.layer) {
    run.layer = finish.attempt;
  }
  note_messages_given(update, finish.attempt, finish.messages_given);
  // A message that came too late for the attempt is given in a further one, but never in place
  // of the answer to a question.
  const bool goes_on =
      finish.goes_on ||
      (finish.verdict.state == RunState::completed && finish.verdict.reason != Reason::question &&
       run.messages_given < run.messages && !run.cancel_requested);
  run.max_attempts += goes_on ? 1 : 0;
  if (!finish.retry_at && !goes_on) {
    end_run(
        update, run, finish.verdict,
        {finish.layer, finish.has_outbox, finish.wants_check, finish.check, finish.may_be_torn});
    run.ended_at = finish.ended_at;  // The node may have been down when the worker ended.
  } else if (run.cancel_requested) {
    // The request came too late for this attempt, but it still holds for the next.
    end_run(update, run, {RunState::cancelled, Reason::cancelled});
  } else {
    queue_retry(update, run, finish);
  }
}

void cancel_attempt(FamilyUpdate& update, const AttemptId& id) {
  finish_attempt(update,
                 {id, {RunState::cancelled, Reason::cancelled}, Recorder::user, update.now});
}

void count_earlier_use(Assignment& job, std::span<const AttemptRecord> attempts,
                       const std::optional<Usage>& family_usage) {
  for (const auto& earlier : attempts) {
    job.spent = job.spent || earlier.usage.turns > 0;
    if (earlier.number > job.attempt.number - job.tries) {
      job.used = job.used + earlier.usage;
    }
  }
  if (family_usage) {
    const auto own_turns = job.used.turns;
    job.used = *family_usage;
    job.used.turns = own_turns;
  }
}

}  // namespace troupe::runs
