// The oracle knows what a pattern means from having made it, and finds its ticks by watching a
// clock.

#include <algorithm>
#include <set>

#include "actors/triggers/cron_times.hpp"
#include "tests/unit/properties/calendar.hpp"
#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {
namespace {

using namespace std::chrono;
using Names = std::vector<std::string>;

struct Field {
  std::string text;
  std::set<int> values;

  void add(const std::string& item, int from, int to, int step = 1) {
    text += (text.empty() ? "" : ",") + item;
    for (int value = from; value <= to; value += step) {
      values.insert(value);
    }
  }
};

Field every(int first, int last) {
  Field field;
  field.add("*", first, last);
  return field;
}

// Half of the field's items start beside `near`, so that the pattern bears on the time in question.
Field some(int first, int last, int near, const Names& names = {}) {
  const auto spell = [&](int value) {
    return names.empty() || one_in(2) ? std::to_string(value)
                                      : names.at(static_cast<std::size_t>(value - first));
  };
  Field field;
  for (int items = between(1, 3); items > 0; --items) {
    const int from =
        one_in(2) ? between(first, last) : std::clamp(near + between(-1, 1), first, last);
    const int to = between(from, last);
    const int step = between(2, last - first);
    const auto slash = '/' + std::to_string(step);
    switch (between(0, 7)) {
      case 4: field.add(spell(from) + '-' + spell(to), from, to); break;
      case 5: field.add(spell(from) + '-' + spell(to) + slash, from, to, step); break;
      case 6: field.add(spell(from) + slash, from, last, step); break;
      case 7: field.add('*' + slash, first, last, step); break;
      default: field.add(spell(from), from, from);
    }
  }
  return field;
}

struct Schedule {
  Field second{"0", {0}};
  Field minute{"0", {0}};
  Field hour{"0", {0}};
  Field day = every(1, 31);
  Field month = every(1, 12);
  Field weekday = every(0, 6);

  [[nodiscard]] std::string text() const {
    return (second.text == "0" ? "" : second.text + ' ') + minute.text + ' ' + hour.text + ' ' +
           day.text + ' ' + month.text + ' ' + weekday.text;
  }

  [[nodiscard]] bool names(sys_days time) const {
    const year_month_day date(time);
    const auto has = [](const Field& field, unsigned value) {
      return field.values.contains(static_cast<int>(value));
    };
    const bool by_day = has(day, static_cast<unsigned>(date.day()));
    const bool by_weekday = has(weekday, std::chrono::weekday(time).c_encoding());
    const bool both_restricted = day.text != "*" && weekday.text != "*";
    return has(month, static_cast<unsigned>(date.month())) &&
           (both_restricted ? by_day || by_weekday : by_day && by_weekday);
  }

  [[nodiscard]] bool names(cctz::civil_minute local) const {
    return minute.values.contains(local.minute()) && hour.values.contains(local.hour()) &&
           names(sys_days(days(cctz::civil_day(local) - cctz::civil_day())));
  }

  [[nodiscard]] bool follows_the_clock() const {
    return hour.text.starts_with('*') || hour.values.size() == 24;
  }
};

Field some_months(int near) {
  return some(
      1, 12, near,
      {"jan", "FEB", "March", "apr", "may", "june", "Jul", "aug", "sep", "october", "nov", "dec"});
}

Field some_weekdays() {
  return one_in(8) ? one_of({Field{"7", {0}}, Field{"fri-sun", {5, 6, 0}}, Field{"6-7", {6, 0}}})
                   : some(0, 6, 0, {"sun", "Mon", "tuesday", "wed", "THU", "fri", "saturday"});
}

Schedule schedule_around(cctz::civil_second local) {
  Schedule schedule{.minute = one_in(8) ? every(0, 59) : some(0, 59, local.minute()),
                    .hour = one_in(4) ? every(0, 23) : some(0, 23, local.hour())};
  if (one_in(4)) {
    schedule.second = one_of({Field{"59", {59}}, Field{"*/30", {0, 30}}, Field{"1,2", {1, 2}}});
  }
  if (one_in(4)) {
    schedule.day = some(1, 31, local.day());
  }
  if (one_in(6)) {
    schedule.weekday = some_weekdays();
  }
  return schedule;
}

std::set<Instant> watch_the_clock(const Schedule& schedule, const cctz::time_zone& zone,
                                  Instant after, Instant until) {
  const auto clock_at = [&](Instant time) { return cctz::civil_minute(cctz::convert(time, zone)); };
  std::set<Instant> ticks;
  // This is early enough to see the clock go back.
  const Instant start = floor<minutes>(after) - 3h;
  auto unseen = clock_at(start);
  for (auto time = start; time <= until; time += 1min) {
    const auto local = clock_at(time);
    for (; unseen < local; ++unseen) {
      if (!schedule.follows_the_clock() && schedule.names(unseen)) {
        ticks.insert(time);  // The clock has jumped over it.
      }
    }
    if (schedule.names(local) && (local == unseen || schedule.follows_the_clock())) {
      for (const int second : schedule.second.values) {
        ticks.insert(time + seconds(second));
      }
    }
    unseen = std::max(unseen, local + 1);
  }
  return {ticks.upper_bound(after), ticks.upper_bound(until)};
}

std::string shown(std::optional<Instant> time) { return time ? format_instant(*time) : "never"; }

RC_GTEST_PROP(CronProperty, TicksAreThoseOfAWatchedClock, ()) {
  const auto [zone, after] = awkward_moment();
  const auto schedule = schedule_around(cctz::convert(after, zone));
  RC_LOG() << schedule.text() << '\n';
  const CronRule rule{CronPattern::parse(schedule.text()).value(), zone};
  const Instant until = after + seconds(between(0, 30 * 3600));

  std::optional<Instant> latest;
  for (const auto tick : watch_the_clock(schedule, zone, after, until)) {
    RC_ASSERT(shown(next_tick(rule, latest.value_or(after))) == shown(tick));
    latest = tick;
  }
  RC_ASSERT(shown(next_tick(rule, latest.value_or(after))) > shown(until));
  RC_ASSERT(shown(latest_tick(rule, after, until)) == shown(latest));
}

RC_GTEST_PROP(CronProperty, ARareDateIsFoundYearsAheadAndAnImpossibleOneIsRefused, ()) {
  const Schedule schedule{
      .day = one_in(2) ? some(1, 31, 30) : one_of({Field{"29", {29}}, Field{"31", {31}}}),
      .month = one_in(2) ? some_months(2) : Field{"2", {2}},
      .weekday = one_in(4) ? some_weekdays() : every(0, 6)};
  RC_LOG() << schedule.text() << '\n';
  // 2100 is no leap year.
  const sys_days today = sys_days(year(one_of({2027, 2096})) / 1 / 1) + days(between(0, 1500));

  std::optional<Instant> expected;
  for (auto day = today + days(1); !expected && day < today + days(9 * 366); day += days(1)) {
    expected = schedule.names(day) ? std::optional<Instant>(day) : std::nullopt;
  }
  const auto pattern = CronPattern::parse(schedule.text());
  RC_ASSERT(pattern.has_value() == expected.has_value());
  if (pattern) {
    RC_ASSERT(shown(next_tick({*pattern, cctz::utc_time_zone()}, today)) == shown(expected));
  }
}

}  // namespace
}  // namespace troupe::properties
