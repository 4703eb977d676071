#pragma once

#include <cctz/time_zone.h>

#include "messages/store_requests.hpp"

namespace troupe {

// Chooses the runs that start now. The oldest go first, while there are slots and the budgets
// allow. A folder, with all that lies inside it, has one run at a time. A hosted repository is
// checked out for one run at a time, and its other runs wait without a slot.
Admission admit(const QueueView& queue, int slots, const Budgets& budgets, Instant now,
                const cctz::time_zone& zone = cctz::utc_time_zone());

// Adds the hold to the admission, unless the run already has it.
void hold_back(const Candidate& run, Hold hold, Admission& admission);

}  // namespace troupe
