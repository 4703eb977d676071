#pragma once

#include <optional>
#include <string>

#include <cctz/time_zone.h>

#include "messages/time.hpp"

// The API writes and reads times as RFC 3339 has them.
namespace troupe {

// Writes the time with the zone's offset, where `format_instant` writes it in UTC.
inline std::string zoned(Instant instant, const cctz::time_zone& zone) {
  return cctz::format("%Y-%m-%dT%H:%M:%S%Ez", instant, zone);
}

inline std::optional<Instant> parse_instant(const std::string& text) {
  Instant instant;
  const bool valid = cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), &instant);
  return valid ? std::optional(instant) : std::nullopt;
}

}  // namespace troupe
