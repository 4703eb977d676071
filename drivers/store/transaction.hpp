#pragma once

#include <string>
#include <vector>

#include "drivers/store/database.hpp"
#include "messages/monitoring.hpp"
#include "messages/run.hpp"

namespace troupe {

// An open transaction, and what it has added to the journal.
struct Transaction {
  sql::Database& db;
  const std::string& node;  // The node that acts. It is empty outside a cluster.
  Instant now;
  std::vector<Event> events;
  NotifyOn notify_on;
  std::string who;  // The journal names this person or token as the cause of what follows.

  void journal(Event event);

  // Tells the actors of an event after the commit, but keeps it out of the run's timeline.
  void signal(EventKind kind, const RunId& run);
};

}  // namespace troupe
