// An attempt's life, from its claim to its verdict.

#include <fmt/format.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Running or waiting for a person. None once the attempt has ended.
std::optional<RunState> open_state(Transaction& tx, const AttemptId& attempt) {
  const auto rows =
      tx.db.run("SELECT state FROM attempts WHERE run_id = $1 AND number = $2 AND ended_at IS NULL",
                attempt.run, attempt.number);
  return rows.empty() ? std::nullopt : std::optional(rows[0].first<RunState>());
}

bool cancel_requested(Transaction& tx, const RunId& run) {
  return tx.db.run("SELECT cancel_requested FROM runs WHERE id = $1", run).at(0).first<bool>();
}

// Whether the pids were news.
bool note_pids(Transaction& tx, const AttemptId& attempt, const Pids& pids) {
  return !tx.db
              .run(
                  "UPDATE attempts SET pid = $3, keeper_pid = $4 "
                  "WHERE run_id = $1 AND number = $2 AND pid IS NULL RETURNING 1",
                  attempt.run, attempt.number, pids.worker, pids.keeper)
              .empty();
}

void journal(Transaction& tx, const AttemptId& attempt, Event event) {
  event.run = attempt.run;
  event.attempt = attempt.number;
  tx.journal(std::move(event));
}

void close_attempt(Transaction& tx, const FinishAttempt& request) {
  const auto& [state, reason, message, exit_code, signal] = request.verdict;
  const auto& usage = request.usage;
  tx.db.run(
      "UPDATE attempts SET state = $3, reason = $4, message = $5, exit_code = $6, signal = $7, "
      "turns = $8, input_tokens = $9, output_tokens = $10, cache_read_tokens = $11, "
      "cache_write_tokens = $12, cost_usd = $13, estimated = $14, refused_hosts = $15, ended_at = "
      "$16 "
      "WHERE run_id = $1 AND number = $2",
      request.attempt.run, request.attempt.number, state, reason, message, exit_code, signal,
      usage.turns, usage.input_tokens, usage.output_tokens, usage.cache_read_tokens,
      usage.cache_write_tokens, usage.cost_usd, usage.estimated,
      fmt::to_string(fmt::join(request.refused_hosts, " ")), request.ended_at);
  if (request.layer) {
    tx.db.run("UPDATE runs SET layer_attempt = $2 WHERE id = $1", request.attempt.run,
              request.attempt.number);
  }
  book_attempt(tx, request);
  journal(tx, request.attempt,
          {.kind = EventKind::attempt_ended,
           .state = state,
           .reason = reason,
           .message = message,
           .by = request.by});
}

}  // namespace

std::vector<AttemptId> attempt_ids(const sql::Rows& rows) {
  std::vector<AttemptId> attempts;
  for (const auto& row : rows) {
    auto& attempt = attempts.emplace_back();
    row.read(attempt.run, attempt.number);
  }
  return attempts;
}

Result<std::vector<AttemptId>> perform(Transaction& tx, const ListRunning& /*request*/) {
  return attempt_ids(
      tx.db.run("SELECT id, attempts FROM runs WHERE state = 'running' ORDER BY seq"));
}

Result<std::optional<Assignment>> perform(Transaction& tx, const LoadAssignment& request) {
  const auto rows = tx.db.run(
      "SELECT source, trigger_id, pattern, scheduled_for, spec, worker_kind, boot_id, "
      "number - earlier_attempts, max_attempts, pid, cancel_requested "
      "FROM attempts JOIN runs ON runs.id = attempts.run_id "
      "JOIN run_specs ON run_specs.run_id = attempts.run_id "
      "WHERE attempts.run_id = $1 AND number = $2 AND attempts.state = 'running'",
      request.attempt.run, request.attempt.number);
  if (rows.empty()) {
    return std::optional<Assignment>();
  }
  Assignment job{.attempt = request.attempt};
  std::string stored_spec;
  std::optional<int> pid;
  rows[0].read(job.origin.source, job.origin.trigger, job.origin.pattern, job.origin.scheduled_for,
               stored_spec, job.kind, job.boot_id, job.tries, job.max_attempts, pid,
               job.cancel_requested);
  auto spec = decode_spec(stored_spec);
  if (!spec) {
    return fail(Fault::internal, "the run's stored settings cannot be read");
  }
  job.spec = std::move(*spec);
  job.began = pid.has_value();
  if (request.attempt.number > 1) {
    for (const auto& earlier : load_attempts(tx, request.attempt.run)) {
      job.spent = job.spent || earlier.usage.turns > 0;
      if (earlier.number > request.attempt.number - job.tries) {
        job.used = job.used + earlier.usage;
      }
    }
  }
  return job;
}

Result<Done> perform(Transaction& tx, const NoteStarted& request) {
  if (open_state(tx, request.attempt)) {
    if (note_pids(tx, request.attempt, request.pids)) {
      journal(tx, request.attempt, {.kind = EventKind::started});
    }
    if (request.adopted) {
      journal(tx, request.attempt, {.kind = EventKind::adopted});
    }
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteManualRequired& request) {
  const auto& attempt = request.attempt;
  if (open_state(tx, attempt) != RunState::running) {
    return Done{};
  }
  if (cancel_requested(tx, attempt.run)) {
    return perform(
        tx,
        FinishAttempt{attempt, {RunState::cancelled, Reason::cancelled}, Recorder::user, tx.now});
  }
  tx.db.run("UPDATE attempts SET state = 'manual_required' WHERE run_id = $1 AND number = $2",
            attempt.run, attempt.number);
  tx.move_run(attempt.run, RunState::running, RunState::manual_required);
  journal(tx, attempt, {.kind = EventKind::manual_required, .state = RunState::manual_required});
  return Done{};
}

Result<Done> perform(Transaction& tx, const FinishAttempt& request) {
  const auto& attempt = request.attempt;
  const auto from = open_state(tx, attempt);
  if (!from) {
    return Done{};
  }
  if (request.pids && note_pids(tx, attempt, *request.pids)) {
    journal(tx, attempt, {.kind = EventKind::started});
  }
  close_attempt(tx, request);
  if (!request.retry_at) {
    end_run(tx, attempt.run, *from, request.verdict, request.layer.value_or(ChangeIntent::keep));
    // The node may have been down at the time.
    tx.db.run("UPDATE runs SET ended_at = $2 WHERE id = $1", attempt.run, request.ended_at);
  } else if (cancel_requested(tx, attempt.run)) {
    // Too late for this attempt, the wish still holds for the next.
    end_run(tx, attempt.run, *from, {RunState::cancelled, Reason::cancelled});
  } else {
    tx.move_run(attempt.run, *from, RunState::queued);
    tx.db.run("UPDATE runs SET retrying = 1, ready_at = $2 WHERE id = $1", attempt.run,
              request.retry_at);
    journal(tx, attempt,
            {.kind = EventKind::retry_scheduled,
             .state = RunState::queued,
             .message = "the next attempt is due at " + format_instant(*request.retry_at)});
  }
  return Done{};
}

}  // namespace troupe
