#pragma once

#include <chrono>
#include <string>

namespace troupe {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;

Instant wall_time();

// Formats a time as RFC 3339 in UTC, with milliseconds.
std::string format_instant(Instant instant);

// Formats a duration in the largest unit that divides it, as the config writes it: 90s, 30m, 2h.
std::string format_duration(Duration duration);

}  // namespace troupe
