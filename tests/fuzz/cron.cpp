// The input is a cron pattern.

#include "actors/triggers/cron_times.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using namespace std::chrono_literals;

bool lies_within(const CronPattern::Field& field, std::size_t first, std::size_t last) {
  return field.any() && (field >> (last + 1)).none() && (field >> first << first) == field;
}

void check_ticks(const CronRule& rule, Instant after) {
  const auto tick = next_tick(rule, after);
  require(tick > after, "a pattern that is accepted fires again");
  require(latest_tick(rule, after, *tick) == tick, "the next tick is the latest up to itself");
  require(!latest_tick(rule, after, *tick - 1ms), "no tick comes before the next");
}

}  // namespace

void exercise(std::string_view input) {
  const auto pattern = CronPattern::parse(input);
  if (!pattern) {
    require(!pattern.error().empty(), "a refusal says why");
    return;
  }
  require(lies_within(pattern->seconds, 0, 59) && lies_within(pattern->minutes, 0, 59) &&
              lies_within(pattern->hours, 0, 23) && lies_within(pattern->days, 1, 31) &&
              lies_within(pattern->months, 1, 12) && lies_within(pattern->weekdays, 0, 6),
          "each field has a value, and only values that a clock shows");

  CronRule rule{.pattern = *pattern};
  require(cctz::load_time_zone("Europe/Berlin", &rule.zone), "tzdata is installed");
  // Each start is a minute before the clocks go forward, or back.
  for (const auto day : {2027y / 3 / 28, 2027y / 10 / 31}) {
    check_ticks(rule, std::chrono::sys_days(day) + 59min);
  }
}

}  // namespace troupe::fuzz
