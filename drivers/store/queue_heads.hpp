#pragma once

#include "drivers/store/transaction.hpp"

// The table `queue_heads` lets a claim skip the runs that wait behind another for their workspace.
// It has the oldest queued run of each workspace in each line, apart from retries. A line holds the
// runs that the same nodes can take, and that wait for the same repository, if for any.
namespace troupe {

// Call this once a run with a workspace has been saved as queued, and not for a retry.
void enter_queue(Transaction& tx, const RunId& run);

// Call this once such a run has been saved as anything else. The next run becomes the head.
void leave_queue(Transaction& tx, const RunId& run);

void rebuild_queue_heads(sql::Database& db);

}  // namespace troupe
