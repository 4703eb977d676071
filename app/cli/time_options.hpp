#pragma once

#include <string>

#include <cctz/time_zone.h>

#include "drivers/http/query.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

// These functions read the times that a user gives as options.
namespace troupe::cli {

constexpr const char* about_since =
    "Only those since then: 12h, 7d, 08:00, 2027-03-14 or '2027-03-14 08:00'";

// Reads a date, with or without a time of day. Without an offset it is in `zone`.
Result<Instant> parse_time(const std::string& text, const cctz::time_zone& zone);

// Also reads a duration, which counts back from `now`, and a time of day, which stands for the last
// time that it was.
Result<Instant> parse_since(const std::string& text, Instant now, const cctz::time_zone& zone);

// Turns `since` among the options of a list into the time that the API takes.
Result<Query> with_exact_since(Query options);

}  // namespace troupe::cli
