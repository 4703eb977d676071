#pragma once

#include <map>

#include <cctz/time_zone.h>

#include "messages/budgets.hpp"
#include "messages/time.hpp"

namespace troupe {

// Returns the time at which each budget's present window began.
std::map<Window, Instant> window_starts(const Budgets& budgets, const cctz::time_zone& zone,
                                        Instant now);

Instant window_end(Window window, const cctz::time_zone& zone, Instant now);

Instant day_start(const cctz::time_zone& zone, Instant now);

// Every window ends at a midnight, so no budget is renewed before this time.
Instant next_midnight(const cctz::time_zone& zone, Instant now);

}  // namespace troupe
