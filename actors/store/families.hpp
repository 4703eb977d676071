#pragma once

#include <functional>

#include "actors/runs/family_update.hpp"
#include "drivers/store/transaction.hpp"

// The steps from which transactions on runs are made.
namespace troupe {

// Loads the run's family, calls the rule, and saves what the rule changed and asked for. It does
// nothing if the run is not stored. An illegal transition fails the whole transaction.
void update_family(Transaction& tx, const RunId& run,
                   const std::function<void(runs::FamilyUpdate&)>& rule);

// Stores a run as queued. A root that has a subject also needs `insert_publication`.
void insert_run(Transaction& tx, const NewRun& run);

// Ends a run that has no open attempt, with all that follows from that.
void end_run(Transaction& tx, const RunId& run, const Verdict& verdict);

// Records what became of a run's changes.
void note_changes(Transaction& tx, const RunId& run, const Changes& changes);

}  // namespace troupe
