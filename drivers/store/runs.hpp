#pragma once

#include <optional>
#include <vector>

#include "drivers/store/transaction.hpp"

// Saves new runs, and the large values of a run that are not loaded with its family.
namespace troupe {

// Returns the stored run that has the same id or key.
std::optional<RunId> find_duplicate(Transaction& tx, const NewRun& run);

bool is_run_stored(Transaction& tx, const RunId& run);

// Saves the run as queued.
void save_new_run(Transaction& tx, const NewRun& run);

Result<RunSpec> load_spec(Transaction& tx, const RunId& run);
void save_spec(Transaction& tx, const RunId& run, const RunSpec& spec);

void save_changes(Transaction& tx, const RunId& run, const std::optional<Changes>& changes);
// Returns whether the record differs from the stored one.
bool save_setup(Transaction& tx, const RunId& run, const SetupRecord& setup);

void save_refusals(Transaction& tx, const RunId& run, const std::vector<ChainRefusal>& refusals);

// A dismissal holds for the run's present end, so that a retry which fails is listed again.
void save_dismissal(Transaction& tx, const RunId& run);

void save_repository(Transaction& tx, const RepositoryName& name);

// The number of runs in each state is stored, so that counting them reads no run.
void adjust_run_count(Transaction& tx, RunState state, int change);

// Counts the rule's roots that were made after that time, up to the limit.
int count_roots_after(Transaction& tx, const std::string& trigger, Instant start, int limit);

}  // namespace troupe
