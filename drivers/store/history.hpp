#pragma once

#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/store_requests.hpp"

// Reads runs back as users see them.
namespace troupe {

// A run that the caller may not see gets the same answer as one that does not exist.
tl::unexpected<Failure> no_such_run(const RunPrefix& prefix);

// Fails unless the prefix names exactly one run.
Result<RunRecord> find_run(Transaction& tx, const RunPrefix& prefix);

RunRecord load_run(Transaction& tx, const RunId& id);
std::vector<RunRecord> load_runs(Transaction& tx, const std::vector<RunId>& ids);
std::vector<AttemptRecord> load_attempts(Transaction& tx, const RunId& id);

// Returns the runs of a family apart from its root, oldest first.
std::vector<RunId> members_of(Transaction& tx, const RunId& root);

// A retry by hand starts the family anew, so these two leave out the root's attempts before it.
AttemptId first_attempt(Transaction& tx, const RunId& root);
Usage family_usage(Transaction& tx, const RunId& root);

}  // namespace troupe
