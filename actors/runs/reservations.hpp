#pragma once

#include "actors/runs/family_update.hpp"

// What a run takes from the budgets. A root books one start and reserves its cost cap when it is
// claimed. The reservation shrinks as its family spends, and is released at the family's end.
namespace troupe::runs {

// Returns what a claim takes from the budgets. A retry was admitted before, so it takes nothing,
// unless a lost attempt has kept the reservation.
BudgetCharge claim_charge(BudgetCharge first_charge, bool retrying,
                          std::optional<Reason> last_attempt_reason);

// Takes the charge of a run that is about to be claimed.
void reserve(FamilyUpdate& update, StoredRun& run);

// Enters an attempt's use of models into the ledger.
void book_usage(FamilyUpdate& update, const RunId& run, const Usage& usage, Instant at);

// Books the usage of an attempt that has ended, takes its cost from the reservation, and gives
// back the start of a run that was refused or skipped.
void settle_attempt(FamilyUpdate& update, const StoredRun& run, const FinishAttempt& finish);

void release_reservation(FamilyUpdate& update);

}  // namespace troupe::runs
