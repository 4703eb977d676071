#include <gmock/gmock.h>

#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class CronTrigger : public NodeFixture {
 protected:
  CronTrigger() { runtime.instant_end = WorkerEnd{.exit_code = 0}; }

  void schedule(const std::string& pattern, const std::string& more = "") {
    configure("timezone: America/New_York\ntriggers:\n- on: {type: cron, id: r, pattern: '" +
              pattern + "'" + more + "}\n  run: {driver: pi, command: go}");
  }

  void start_at(const std::string& time) {
    set_clock(time);
    start_node();
  }

  // Returns the ticks in New York's time.
  std::vector<std::string> ticks() {
    std::vector<std::string> times;
    for (const auto& run : runs()) {
      times.push_back(cctz::format("%d %H:%M%Ez", run.origin.scheduled_for.value(),
                                   node.config.get()->timezone));
    }
    return times;
  }
};

TEST_F(CronTrigger, ATimeThatDaylightSavingSkipsFiresOnceAtTheJump) {
  schedule("30 2 * * *");
  start_at("2027-03-13T00:00:00-05:00");
  advance(71h);
  EXPECT_THAT(ticks(), ElementsAre("13 02:30-05:00", "14 03:00-04:00", "15 02:30-04:00"));
  for (const auto& run : runs()) {
    EXPECT_EQ(run.created_at, run.origin.scheduled_for);
  }
}

TEST_F(CronTrigger, ATimeThatDaylightSavingRepeatsFiresTheFirstTimeOnly) {
  schedule("30 1 * * *");
  start_at("2027-11-07T00:00:00-04:00");
  advance(2h);
  stop_node();  // The node stops between the first 1:30 and the second.
  start_node();
  advance(47h);
  EXPECT_THAT(ticks(), ElementsAre("07 01:30-04:00", "08 01:30-05:00"));
}

TEST_F(CronTrigger, NoRestartKillOrReloadDoublesATick) {
  schedule("0 * * * *");
  start_at("2027-01-01T00:30:00-05:00");
  advance(30min);
  kill("cron-trigger");
  kill("trigger-supervisor");
  schedule("0 * * * *");
  stop_node();
  start_node();
  advance(1h);
  EXPECT_THAT(ticks(), ElementsAre("01 01:00-05:00", "01 02:00-05:00"));
}

TEST_F(CronTrigger, OneRunCatchesUpAfterDowntime) {
  schedule("0 * * * *");
  start_at("2027-01-01T00:30:00-05:00");
  stop_node();
  start_at("2027-01-09T05:30:00-05:00");
  EXPECT_THAT(ticks(), ElementsAre("09 05:00-05:00"));
}

TEST_F(CronTrigger, ARunThatEndedDuringDowntimeDoesNotCostTheCatchUp) {
  runtime.instant_end.reset();
  schedule("0 * * * *");
  start_at("2027-01-01T00:30:00-05:00");
  advance(30min);
  const auto first = runs().at(0).id;
  stop_node();
  runtime.end({first, 1}, {.exit_code = 0});
  runtime.trouble = {Fault::storage, "slow to look"};
  start_at("2027-01-01T02:30:00-05:00");
  runtime.trouble.reset();
  advance(2s);
  EXPECT_THAT(ticks(), ElementsAre("01 01:00-05:00", "01 02:00-05:00"));
}

TEST_F(CronTrigger, NoRunCatchesUpWhenTheRuleSaysSo) {
  schedule("0 * * * *", ", catchUp: false");
  start_at("2027-01-01T00:30:00-05:00");
  stop_node();
  start_at("2027-01-01T05:00:01-05:00");
  advance(1h);
  EXPECT_THAT(ticks(), ElementsAre("01 06:00-05:00"));
}

TEST_F(CronTrigger, AChangedPatternHasNoPast) {
  schedule("0 23 * * *");
  start_at("2027-01-01T00:00:00-05:00");
  advance(12h);
  schedule("0 3 * * *");
  advance(12h);
  EXPECT_THAT(ticks(), IsEmpty());
}

TEST_F(CronTrigger, ATickThatWouldOverlapIsSkippedAndRecorded) {
  runtime.instant_end.reset();
  schedule("0 * * * *");
  start_at("2027-01-01T00:30:00-05:00");
  advance(3h);
  const auto first = runs().at(0).id;
  runtime.end({first, 1}, {.exit_code = 0});
  advance(1h);
  EXPECT_THAT(ticks(), ElementsAre("01 01:00-05:00", "01 04:00-05:00"));
  EXPECT_EQ(std::ranges::count(history(first).timeline, EventKind::tick_skipped, &Event::kind), 2);
}

TEST_F(CronTrigger, AJumpForwardIsNoticedWithinAMinute) {
  schedule("0 12 * * *");
  start_at("2027-01-01T00:00:00-05:00");
  set_clock("2027-01-03T13:00:00-05:00");
  advance(1min);
  EXPECT_THAT(ticks(), ElementsAre("03 12:00-05:00"));
}

TEST_F(CronTrigger, AJumpBackRepeatsNoTickAndSilencesNoRule) {
  schedule("0 * * * *");
  start_at("2027-01-01T04:30:00-05:00");
  advance(2h);
  set_clock("2027-01-01T03:30:00-05:00");
  advance(4h);
  EXPECT_THAT(ticks(),
              ElementsAre("01 05:00-05:00", "01 06:00-05:00", "01 04:00-05:00", "01 07:00-05:00"));
}

}  // namespace
}  // namespace troupe
