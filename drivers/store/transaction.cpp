#include "drivers/store/transaction.hpp"

#include <utility>

namespace troupe {

void Transaction::journal(Event event) {
  event.at = now;
  event.who = who;
  db.run(
      "INSERT INTO journal (at, kind, run_id, attempt, state, reason, message, recorded_by, who) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      event.at, event.kind, event.run, event.attempt, event.state, event.reason, event.message,
      event.by, event.who);
  events.push_back(std::move(event));
}

void Transaction::signal(EventKind kind, const RunId& run) {
  events.push_back({.kind = kind, .run = run, .at = now});
}

}  // namespace troupe
