#include "drivers/store/transaction.hpp"

#include <utility>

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

void Transaction::signal(EventKind kind, const RunId& run) {
  events.push_back({.kind = kind, .run = run, .at = now});
}

}  // namespace troupe
