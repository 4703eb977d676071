#pragma once

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"

namespace troupe {

// Ends the family, and tells its forge nothing of that.
void set_aside_silently(Transaction& tx, const RunId& root);

// An event from before a restore may have been dealt with, although the store does not know it.
bool predates_restore(Transaction& tx, const Delivery& delivery, const ForgeEvent& event);

}  // namespace troupe
