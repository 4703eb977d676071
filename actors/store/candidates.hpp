#pragma once

#include "drivers/store/transaction.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Loads as much of the queue as could start now, however long it is.
QueueView load_queue(Transaction& tx, const ClaimRuns& request);

}  // namespace troupe
