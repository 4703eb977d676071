#include "actors/triggers/cron_times.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

constexpr const char* time_format = "%Y-%m-%d %H:%M:%S %Ez";

CronRule rule_of(const std::string& pattern, const std::string& zone = "UTC") {
  CronRule rule{.pattern = CronPattern::parse(pattern).value()};
  EXPECT_TRUE(cctz::load_time_zone(zone, &rule.zone));
  return rule;
}

Instant at(const std::string& text) {
  Instant instant;
  EXPECT_TRUE(cctz::parse(time_format, text, cctz::utc_time_zone(), &instant));
  return instant;
}

// Checks that the ticks after `start` are exactly these, in local time.
void expect_ticks(const CronRule& rule, const std::string& start, const Texts& expected) {
  Texts found;
  for (auto tick = at(start); found.size() < expected.size();) {
    tick = next_tick(rule, tick).value();
    found.push_back(cctz::format(time_format, tick, rule.zone));
  }
  EXPECT_EQ(found, expected) << rule.pattern.text;
}

TEST(Cron, ReadsEveryForm) {
  // The start is a Friday.
  expect_each(
      {
          {"* * * * *", "2027-01-01T00:01:00"},
          {"*/20 * * * * *", "2027-01-01T00:00:20"},
          {" 5/15\t3-9/2 * * * ", "2027-01-01T03:05"},
          {"0 0 * * 7", "2027-01-03T00:00"},
          {"0 0 * * Mon-wed", "2027-01-04"},
          {"0 0 ? * sat-SUN", "2027-01-02"},
          {"0 0 9,5 MARCH *", "2027-03-05"},
          {"0 0 13 * mon", "2027-01-04"},
          {"0 0 2 * mon", "2027-01-02"},
          {"0 0 31 2 mon", "2027-02-01"},
          {"0 0 29 feb *", "2028-02-29"},
          {"@hourly", "2027-01-01T01:00"},
          {"@Daily", "2027-01-02T00:00"},
          {"@weekly", "2027-01-03"},
          {"@monthly", "2027-02-01"},
          {"@yearly", "2028-01-01"},
      },
      [](const auto& pattern) {
        return format_instant(*next_tick(rule_of(pattern), at("2027-01-01 00:00:00 +00:00")));
      });
}

TEST(Cron, SaysWhatIsWrongWithAPattern) {
  expect_each(
      {
          {"", "five fields"},
          {"* * * * * * *", "five fields"},
          {"60 * * * *", R"(the minute must be from 0 to 59, not "60")"},
          {"* * 0 * *", "the day of the month must be from 1 to 31"},
          {"* * * * 8", "the day of the week must be from 0 to 7"},
          {"1,,2 * * * *", "the minute must be"},
          {"* 22-2 * * *", "runs backwards"},
          {"*/0 * * * *", "a step of the minute"},
          {"*/90 * * * *", "a step of the minute"},
          {"0 0 31 apr,jun *", "can never fire"},
          {"@dayly", R"(did you mean "@daily"?)"},
      },
      [](const auto& text) {
        const auto pattern = CronPattern::parse(text);
        return pattern ? "" : pattern.error();
      });
}

TEST(Cron, AFixedTimeFiresOnceWhateverTheClockDoes) {
  expect_ticks(rule_of("30 2 * * *", "America/New_York"), "2027-03-13 12:00:00 -05:00",
               {"2027-03-14 03:00:00 -04:00", "2027-03-15 02:30:00 -04:00"});
  expect_ticks(rule_of("0,30 2,3 * * *", "America/New_York"), "2027-03-14 01:59:59 -05:00",
               {"2027-03-14 03:00:00 -04:00", "2027-03-14 03:30:00 -04:00"});
  expect_ticks(rule_of("30 1 * * *", "America/New_York"), "2027-11-06 12:00:00 -04:00",
               {"2027-11-07 01:30:00 -04:00", "2027-11-08 01:30:00 -05:00"});
}

TEST(Cron, AWildcardHourFollowsTheClock) {
  const auto rule = rule_of("30 * * * *", "America/New_York");
  expect_ticks(rule, "2027-03-14 01:30:00 -05:00", {"2027-03-14 03:30:00 -04:00"});
  expect_ticks(
      rule, "2027-11-07 01:00:00 -04:00",
      {"2027-11-07 01:30:00 -04:00", "2027-11-07 01:30:00 -05:00", "2027-11-07 02:30:00 -05:00"});
}

TEST(Cron, ALeapDayWaitsOutACenturyAndTimeHasAnEnd) {
  expect_ticks(rule_of("0 0 29 2 *"), "2096-03-01 00:00:00 +00:00", {"2104-02-29 00:00:00 +00:00"});
  EXPECT_FALSE(next_tick(rule_of("@yearly"), at("9999-06-01 00:00:00 +00:00")));
}

TEST(Cron, TheLatestTickIsFoundWithoutWalkingToIt) {
  const auto rule = rule_of("* * * * * *");
  const auto now = at("2027-01-01 00:00:00 +00:00");
  EXPECT_EQ(latest_tick(rule, Instant(), now + 999ms), now);
  EXPECT_EQ(latest_tick(rule, now - 1ms, now), now);
  EXPECT_FALSE(latest_tick(rule, now, now + 999ms));
  EXPECT_FALSE(latest_tick(rule, now, now - 1h));
}

}  // namespace
}  // namespace troupe
