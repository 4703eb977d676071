#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"

// The ledger of starts, dispatches and model use. It outlives the runs that it counts.
namespace troupe {

void save_start(Transaction& tx, const RunId& run);
void delete_start(Transaction& tx, const RunId& run);

void save_usage(Transaction& tx, const RunId& run, const Usage& usage, Instant at);

// The marks say what an attempt had spent at each of its readings. They go with its run.
void save_cost_mark(Transaction& tx, const AttemptId& attempt, double usd);
std::vector<CostMark> load_cost_marks(Transaction& tx, const AttemptId& attempt);

BudgetCharge spent_since(Transaction& tx, Instant start);

// Returns what is spent and what is reserved. A run's reservation counts in whichever window is the
// present one, and that of a lost attempt counts in the window of its loss.
BudgetCharge charged_since(Transaction& tx, Instant start);

int count_dispatches_after(Transaction& tx, Instant start);

// Saves a dispatch at the transaction's time, and deletes those up to `forget_until`.
void save_dispatch(Transaction& tx, Instant forget_until);

// Deletes one of the dispatches that were made at this time.
void delete_dispatch(Transaction& tx, Instant at);

void save_stranger_run(Transaction& tx, const NewRun& run, const std::string& person);

// Counts the runs that one stranger has started after that time, or that all of them have.
int count_stranger_runs(Transaction& tx, Instant start, const std::optional<std::string>& person);

// A stranger's family counts with its whole cap until it has ended.
BudgetCharge charged_to_strangers(Transaction& tx, Instant start);

}  // namespace troupe
