#include "drivers/store/transaction.hpp"

namespace troupe {

void Transaction::journal(Event event) {
  event.at = now;
  db.run(
      "INSERT INTO journal (at, kind, run_id, attempt, state, reason, message, recorded_by) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
      event.at, event.kind, event.run, event.attempt, event.state, event.reason, event.message,
      event.by);
  events.push_back(std::move(event));
}

void Transaction::move_run(const RunId& run, RunState from, RunState to,
                           const std::optional<Verdict>& verdict) {
  const auto told = verdict.value_or(Verdict{});
  db.run(
      "UPDATE runs SET state = $2, reason = $3, message = $4, exit_code = $5, signal = $6, "
      "retrying = 0, ended_at = $7 WHERE id = $1",
      run, to, verdict ? std::optional(told.reason) : std::nullopt, told.message, told.exit_code,
      told.signal, has_ended(to) ? std::optional(now) : std::nullopt);
  count(from, -1);
  count(to, 1);
}

void Transaction::count(RunState state, int change) {
  db.run(
      "INSERT INTO run_counts VALUES ($1, $2) "
      "ON CONFLICT (state) DO UPDATE SET total = run_counts.total + excluded.total",
      state, change);
}

}  // namespace troupe
