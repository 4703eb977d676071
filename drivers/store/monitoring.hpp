#pragma once

#include "drivers/store/transaction.hpp"

// What is stored for the health check and for the list of triggers.
namespace troupe {

// Saves the present time as that of the last success of the root's trigger.
void save_last_success(Transaction& tx, const RunId& root);

Instant load_checked_at(Transaction& tx);
void save_checked_at(Transaction& tx);

}  // namespace troupe
