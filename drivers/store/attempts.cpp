// An attempt's life, from its claim to its verdict.

#include <fmt/format.h>

#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Running or waiting for a person. None once the attempt has ended.
std::optional<RunState> open_state(Transaction& tx, const AttemptId& attempt) {
  return first_value<RunState>(
      tx, "SELECT state FROM attempts WHERE run_id = $1 AND number = $2 AND ended_at IS NULL",
      attempt.run, attempt.number);
}

bool is_cancel_requested(Transaction& tx, const RunId& run) {
  return sole_value<bool>(tx, "SELECT cancel_requested FROM runs WHERE id = $1", run);
}

// Whether the pids were news.
bool note_pids(Transaction& tx, const AttemptId& attempt, const Pids& pids) {
  return any_row(tx,
                 "UPDATE attempts SET pid = $3, keeper_pid = $4 "
                 "WHERE run_id = $1 AND number = $2 AND pid IS NULL RETURNING 1",
                 attempt.run, attempt.number, pids.worker, pids.keeper);
}

void journal(Transaction& tx, const AttemptId& attempt, Event event) {
  event.run = attempt.run;
  event.attempt = attempt.number;
  tx.journal(std::move(event));
}

void note_usage(Transaction& tx, const AttemptId& attempt, const Usage& usage) {
  tx.db.run(
      "UPDATE attempts SET turns = $3, input_tokens = $4, output_tokens = $5, "
      "cache_read_tokens = $6, cache_write_tokens = $7, cost_usd = $8, estimated = $9 "
      "WHERE run_id = $1 AND number = $2",
      attempt.run, attempt.number, usage.turns, usage.input_tokens, usage.output_tokens,
      usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd, usage.estimated);
}

void note_last_reading(Transaction& tx, const FinishAttempt& request) {
  note_usage(tx, request.attempt, request.usage);
  if (!request.refused_hosts.empty()) {
    tx.db.run("UPDATE attempts SET refused_hosts = $3 WHERE run_id = $1 AND number = $2",
              request.attempt.run, request.attempt.number,
              fmt::to_string(fmt::join(request.refused_hosts, " ")));
  }
}

// A power loss or a lost node takes the meter with it, but not the readings that were stored.
FinishAttempt with_stored_usage(Transaction& tx, FinishAttempt finish) {
  for (const auto& attempt : load_attempts(tx, finish.attempt.run)) {
    if (attempt.number == finish.attempt.number && attempt.usage.tokens() > finish.usage.tokens()) {
      finish.usage = attempt.usage;
      finish.usage.estimated = true;
    }
  }
  return finish;
}

// Its verdict comes too late, but the money was spent.
void account_for_superseded(Transaction& tx, const FinishAttempt& request) {
  if (any_row(tx,
              "UPDATE attempts SET loss_state = NULL, kept_usd = 0 "
              "WHERE run_id = $1 AND number = $2 AND loss_state = 'superseded' RETURNING 1",
              request.attempt.run, request.attempt.number)) {
    note_last_reading(tx, request);
    book_usage(tx, request);
    journal(tx, request.attempt,
            {.kind = EventKind::superseded,
             .message = fmt::format("its node came back too late, and saw it end as {}",
                                    name_of(request.verdict.state))});
  }
}

void close_attempt(Transaction& tx, const FinishAttempt& request) {
  const auto& [state, reason, message, exit_code, signal] = request.verdict;
  tx.db.run(
      "UPDATE attempts SET state = $3, reason = $4, message = $5, exit_code = $6, signal = $7, "
      "ended_at = $8 WHERE run_id = $1 AND number = $2",
      request.attempt.run, request.attempt.number, state, reason, message, exit_code, signal,
      request.ended_at);
  note_last_reading(tx, request);
  if (request.layer) {
    tx.db.run("UPDATE runs SET layer_run = id, layer_attempt = $2 WHERE id = $1",
              request.attempt.run, request.attempt.number);
  }
  if (reason != Reason::node_lost) {  // Such an attempt keeps its whole reservation instead.
    book_attempt(tx, request);
  }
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

Result<RunningAttempts> perform(Transaction& tx, const ListRunning& /*request*/) {
  RunningAttempts running{
      .orphaned = attempt_ids(
          tx.db.run("SELECT id, attempts FROM runs WHERE state = 'running' AND home_node IN "
                    "(SELECT name FROM nodes WHERE lost = 1 AND name <> $1)",
                    tx.node))};
  for (const auto& row : tx.db.run("SELECT id, attempts, cancel_requested FROM runs WHERE state = "
                                   "'running' AND home_node = $1 "
                                   "UNION ALL SELECT run_id, number, 1 FROM attempts "
                                   "WHERE loss_state = 'superseded' AND node = $1",
                                   tx.node)) {
    auto& attempt = running.own.emplace_back();
    bool is_unwanted = false;
    row.read(attempt.run, attempt.number, is_unwanted);
    if (is_unwanted) {
      running.unwanted.push_back(attempt);
    }
  }
  return running;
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

// A running attempt has no verdict, so its message is free to say what it waits for.
Result<Done> perform(Transaction& tx, const NoteProgress& request) {
  const auto& [attempt, usage, waiting] = request;
  const auto waited = first_value<std::string>(tx,
                                               "SELECT COALESCE(message, '') FROM attempts WHERE "
                                               "run_id = $1 AND number = $2 AND ended_at IS NULL",
                                               attempt.run, attempt.number);
  if (!waited) {
    return Done{};
  }
  note_usage(tx, attempt, usage);
  tx.db.run("UPDATE attempts SET message = $3 WHERE run_id = $1 AND number = $2", attempt.run,
            attempt.number, waiting);
  if (waited->empty() != waiting.empty()) {
    journal(tx, attempt,
            {.kind = waiting.empty() ? EventKind::provider_answered : EventKind::provider_waiting,
             .message = waiting});
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteManualRequired& request) {
  const auto& attempt = request.attempt;
  if (open_state(tx, attempt) != RunState::running) {
    return Done{};
  }
  if (is_cancel_requested(tx, attempt.run)) {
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
    account_for_superseded(tx, request);
    return Done{};
  }
  if (request.pids && note_pids(tx, attempt, *request.pids)) {
    journal(tx, attempt, {.kind = EventKind::started});
  }
  close_attempt(tx, with_stored_usage(tx, request));
  if (!request.retry_at) {
    end_run(tx, attempt.run, *from, request.verdict, {request.layer, request.has_outbox});
    // The node may have been down at the time.
    tx.db.run("UPDATE runs SET ended_at = $2 WHERE id = $1", attempt.run, request.ended_at);
  } else if (is_cancel_requested(tx, attempt.run)) {
    // Too late for this attempt, the wish still holds for the next.
    end_run(tx, attempt.run, *from, {RunState::cancelled, Reason::cancelled});
  } else {
    tx.move_run(attempt.run, *from, RunState::queued);
    tx.db.run(
        "UPDATE runs SET retrying = 1, ready_at = $2, earlier_attempts = earlier_attempts + $3 "
        "WHERE id = $1",
        attempt.run, request.retry_at, request.is_void);
    journal(tx, attempt,
            {.kind = EventKind::retry_scheduled,
             .state = RunState::queued,
             .message = "the next attempt is due at " + format_instant(*request.retry_at)});
  }
  return Done{};
}

}  // namespace troupe
