#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/monitoring.hpp"
#include "messages/publication.hpp"
#include "messages/stored_family.hpp"

// The rules about a run are plain functions on a FamilyUpdate. A transaction loads the family,
// calls a rule, and saves the changed family together with the effects that the rule listed.
namespace troupe::runs {

struct DueNotification {
  RunId run;
  std::optional<RunState> state;  // It is empty where the notification is about the whole family.
  std::string reason;
  std::string message;
};

struct BookedUsage {
  RunId run;
  Usage usage;
  Instant at;
};

// What is to be stored besides the family's own rows.
struct Effects {
  std::vector<Event> journal;
  std::vector<NewRun> new_members;
  std::vector<Declaration> declared;
  std::map<RunId, std::vector<ChainRefusal>> refusals;
  std::map<RunId, std::optional<Changes>> changes;  // An empty value erases a run's record.
  std::vector<DueNotification> notifications;

  // The ledger.
  std::vector<BookedUsage> usage;
  bool books_start = false;
  bool returns_start = false;
  bool returns_dispatch = false;

  // The root's publication.
  bool announces = false;
  std::vector<ActionFile> actions;
  std::optional<bool> by_hand;
  std::optional<Shipment> shipment;

  // The metrics.
  std::optional<Duration> queue_wait;
  std::optional<LoopState> loop_outcome;
  bool succeeded = false;
};

struct FamilyUpdate {
  StoredFamily family;
  Instant now;
  std::string node;  // The node that acts. It is empty outside a cluster.
  NotifyOn notify_on;
  Effects effects;

  StoredRun& root() { return family.runs.front(); }

  // Throws std::out_of_range if the run is not of this family.
  StoredRun& run(const RunId& id);

  // Returns null for an attempt that is neither its run's last nor lost.
  StoredAttempt* attempt(const AttemptId& id);

  [[nodiscard]] bool is_open() const { return family.progress && family.progress->is_open; }
  [[nodiscard]] bool is_halted() const { return family.progress && family.progress->halted; }

  void journal(Event event) { effects.journal.push_back(std::move(event)); }
  void journal(const AttemptId& id, Event event);

  // Has the forge told of the run's new state, if the run is a root on a hosted repository.
  void announce(const StoredRun& changed);
};

// Returns "NAME" or "NAME: MESSAGE", as the journal writes an outcome.
std::string outcome_text(std::string_view name, const std::string& message);

}  // namespace troupe::runs
