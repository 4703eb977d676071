#pragma once

#include <optional>
#include <string>

#include "actors/runs/family_update.hpp"

// Which outcomes a person is notified of, and what the timeline says about a notification.
namespace troupe::runs {

void notify(FamilyUpdate& update, DueNotification notification);

// Notifies if the config asks for this end. A skipped run is no failure, and is never notified of.
void notify_of_end(FamilyUpdate& update, const RunId& run, const Verdict& verdict);

// Notifies that the Loop has held the family's changes back, if the config asks for that.
void notify_of_block(FamilyUpdate& update, const LoopRecord& loop);

// Returns the cost that a notification states. It is empty if a model's price is unknown.
std::optional<double> notified_cost(const Usage& usage);

// Returns the journal's entry for one try. A try that fails as the one before it did has none, so
// that a day of the same trouble is one row of the timeline.
std::optional<Event> journal_entry_for(const NoteNotification& note,
                                       const std::string& last_trouble, bool run_is_stored);

}  // namespace troupe::runs
