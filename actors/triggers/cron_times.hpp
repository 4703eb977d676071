#pragma once

#include <optional>

#include "config/trigger.hpp"
#include "messages/time.hpp"

namespace troupe {

// The first tick strictly after `after`.
std::optional<Instant> next_tick(const CronRule& rule, Instant after);

// The last tick in (after, until]. Its cost does not grow with the number of ticks in between.
std::optional<Instant> latest_tick(const CronRule& rule, Instant after, Instant until);

}  // namespace troupe
