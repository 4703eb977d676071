#pragma once

#include <bitset>
#include <string>
#include <string_view>

#include <cctz/civil_time.h>
#include <tl/expected.hpp>

namespace troupe {

// A CronPattern is the set of local times that a pattern names. One that `parse` made matches at
// least one day in every eight years.
struct CronPattern {
  using Field = std::bitset<64>;  // Bit N is set if the value N matches.

  // The error says what is wrong with the pattern, without quoting all of it.
  static tl::expected<CronPattern, std::string> parse(std::string_view text);

  [[nodiscard]] bool matches(cctz::civil_day day) const;

  std::string text;
  Field seconds;
  Field minutes;
  Field hours;
  Field days;
  Field months;
  Field weekdays;              // Sunday is 0.
  bool either_day = false;     // Both day fields are restricted, so one match is enough.
  bool wildcard_hour = false;  // The pattern follows the clock when daylight saving moves it.
};

}  // namespace troupe
