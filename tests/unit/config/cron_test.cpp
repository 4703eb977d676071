#include <random>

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

// Watches the clock minute by minute, and knows nothing about a zone's transitions.
std::vector<Instant> walk(const CronRule& rule, Instant after, Instant until) {
  const auto matches = [&](cctz::civil_minute time) {
    return rule.pattern.matches(cctz::civil_day(time)) &&
           rule.pattern.hours[static_cast<std::size_t>(time.hour())] &&
           rule.pattern.minutes[static_cast<std::size_t>(time.minute())];
  };
  std::vector<Instant> ticks;
  cctz::civil_minute reached(cctz::convert(after - 3h, rule.zone));
  for (auto now = after - 3h; now <= until; now += 1min) {
    const cctz::civil_minute shown(cctz::convert(now, rule.zone));
    bool passed_a_match = false;
    while (reached < shown) {
      passed_a_match = matches(++reached) || passed_a_match;
    }
    if (now > after && (rule.pattern.wildcard_hour ? matches(shown) : passed_a_match)) {
      ticks.push_back(now);
    }
  }
  return ticks;
}

void expect_same_as_walk(const CronRule& rule, Instant after, Instant until) {
  SCOPED_TRACE(rule.pattern.text + " in " + rule.zone.name() + " after " + format_instant(after));
  std::vector<Instant> ticks;
  for (auto tick = next_tick(rule, after); *tick <= until; tick = next_tick(rule, *tick)) {
    ticks.push_back(*tick);
  }
  EXPECT_EQ(ticks, walk(rule, after, until));
  EXPECT_EQ(latest_tick(rule, after, until),
            ticks.empty() ? std::nullopt : std::optional(ticks.back()));
}

TEST(Cron, AgreesWithAWalkAcrossClockChanges) {
  std::mt19937 random(2027);
  const auto pick = [&](const Texts& texts) { return texts[random() % texts.size()] + ' '; };
  // Among them: changes at midnight, by half an hour and by two hours, and a skipped day.
  for (const auto* zone : {"America/New_York", "Europe/Berlin", "America/Santiago",
                           "Australia/Lord_Howe", "Antarctica/Troll", "Pacific/Apia"}) {
    for (int round = 0; round < 60; ++round) {
      auto pattern = pick({"*", "0", "30", "*/20", "15,45", "59"});
      pattern += pick({"*", "*/2", "0", "1", "2", "1-3", "23", "0,2,23"});
      pattern += pick({"* * *", "* * *", "* * sun", "1-7 * sat", "*/2 * *"});
      const auto rule = rule_of(pattern, zone);
      cctz::time_zone::civil_transition change;
      const auto season = at("2011-01-01 00:00:00 +00:00") + 24h * static_cast<int>(random() % 730);
      ASSERT_TRUE(rule.zone.next_transition(season, &change));
      const Instant jump = rule.zone.lookup(change.to).trans;
      const auto after = jump + 1min * (static_cast<int>(random() % 400) - 300);
      expect_same_as_walk(rule, after, after + 30h);
    }
  }
}

}  // namespace
}  // namespace troupe
