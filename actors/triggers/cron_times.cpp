#include "actors/triggers/cron_times.hpp"

#include <chrono>

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Lookup = cctz::time_zone::civil_lookup;
using Second = std::chrono::sys_seconds;

// RFC 3339 cannot write a later time.
constexpr Second end_of_time = std::chrono::sys_days(std::chrono::year(10'000) / 1 / 1);

bool has(const CronPattern::Field& field, int value) {
  return field[static_cast<std::size_t>(value)];
}

// The first local time from `time` on that matches, whether or not a zone's clock ever shows it.
cctz::civil_second first_match(const CronPattern& pattern, cctz::civil_second time) {
  while (true) {
    if (!pattern.matches(cctz::civil_day(time))) {
      time = cctz::civil_day(time) + 1;
    } else if (!has(pattern.hours, time.hour())) {
      time = cctz::civil_hour(time) + 1;
    } else if (!has(pattern.minutes, time.minute())) {
      time = cctz::civil_minute(time) + 1;
    } else if (!has(pattern.seconds, time.second())) {
      ++time;
    } else {
      return time;
    }
  }
}

// Each matching local time fires once: when the clock first reaches it, or jumps over it.
Second first_fixed_tick(const CronRule& rule, Second from) {
  // Counting on from the second before covers the times that a jump at `from` skips.
  auto local = cctz::convert(from - 1s, rule.zone);
  while (true) {
    local = first_match(rule.pattern, local + 1);
    const auto lookup = rule.zone.lookup(local);
    const Second tick = lookup.kind == Lookup::SKIPPED ? lookup.trans : lookup.pre;
    if (tick >= from) {
      return tick;
    }
  }
}

// Fires whenever the clock shows a matching time: never in a skipped hour, twice in a repeated one.
Second first_clock_tick(const CronRule& rule, Second from) {
  while (from < end_of_time) {
    const auto local = cctz::convert(from, rule.zone);
    const auto now = rule.zone.lookup(local);
    const auto match = rule.zone.lookup(first_match(rule.pattern, local));
    if (now.kind == Lookup::REPEATED && from < now.trans && match.pre >= now.trans) {
      from = now.trans;  // The clock goes back first, perhaps to before an earlier match.
    } else if (match.kind == Lookup::SKIPPED) {
      from = match.trans;
    } else {
      return match.pre >= from ? match.pre : match.post;
    }
  }
  return end_of_time;
}

}  // namespace

std::optional<Instant> next_tick(const CronRule& rule, Instant after) {
  const Second from = std::chrono::floor<std::chrono::seconds>(after) + 1s;
  const auto tick =
      rule.pattern.wildcard_hour ? first_clock_tick(rule, from) : first_fixed_tick(rule, from);
  return tick < end_of_time ? std::optional<Instant>(tick) : std::nullopt;
}

std::optional<Instant> latest_tick(const CronRule& rule, Instant after, Instant until) {
  // A bisection: any tick later than `latest` lies in (after, until].
  std::optional<Instant> latest;
  while (after < until) {
    const auto middle = after + (until - after) / 2;
    if (const auto tick = next_tick(rule, middle); tick && *tick <= until) {
      latest = tick;
      after = *tick;
    } else {
      until = middle;
    }
  }
  return latest;
}

}  // namespace troupe
