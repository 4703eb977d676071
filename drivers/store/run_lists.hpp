#pragma once

#include <cstddef>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/access.hpp"

// These functions choose runs for a list.
namespace troupe {

// Lists the runs that ask a question or wait to be done by hand.
std::vector<RunId> runs_that_wait_for_people(Transaction& tx, const Scope& scope);

// Lists roots that are neither dismissed nor continued, and whose changes were kept or held back,
// or which have failed since that time. It gives the newest `limit` of each sort, newest first.
std::vector<RunId> roots_that_fell_short(Transaction& tx, const Scope& scope, Instant failed_since,
                                         int limit);

}  // namespace troupe
