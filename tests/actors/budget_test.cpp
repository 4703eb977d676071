#include <gmock/gmock.h>

#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum RunState;
using testing::HasSubstr;

class Budgeting : public NodeFixture {
 protected:
  void start_with(const std::string& yaml) {
    configure("timezone: Asia/Tokyo\n" + yaml);
    set_clock("2027-03-03T09:30:00+09:00");  // This is a Wednesday.
    start_node();
  }

  RunId submit_capped(double usd, int attempts = 1) {
    return submit({.driver = "pi",
                   .model = ModelRef{"p", "m"},
                   .attempts = attempts,
                   .retry_delay = 0s,
                   .max_cost_usd = usd});
  }

  void end(const AttemptId& attempt, double usd, int code = 0) {
    runtime.workers.at(attempt).evidence.record.meter = {.usage = {.turns = 1, .cost_usd = usd}};
    runtime.end(attempt, {.exit_code = code});
    scheduler.run();
  }

  RunState state_of(const RunId& run) { return history(run).run.state; }

  static constexpr const char* hourly =
      "triggers: [{on: {type: cron, id: r, pattern: '0 * * * *'}, run: {driver: pi, command: "
      "go}}]\n";
};

TEST_F(Budgeting, ARunOverTheDailyStartsIsHeldAndStartsAtMidnight) {
  runtime.instant_end = WorkerEnd{.exit_code = 0};
  start_with(std::string(hourly) + "budgets: {daily: {starts: 2}}");
  advance(5h);
  stop_node();
  start_node();
  ASSERT_EQ(runs().size(), 3);
  const auto waiting = runs().back();
  EXPECT_EQ(waiting.state, held);
  EXPECT_EQ(waiting.verdict.value().reason, Reason::over_budget);
  EXPECT_EQ(state_of(submit({.driver = "pi"})), completed) << "what a user submits is not counted";

  advance(9h + 30min - 1ms);
  EXPECT_EQ(state_of(waiting.id), held);
  advance(1ms);
  EXPECT_EQ(state_of(waiting.id), completed);
}

TEST_F(Budgeting, ARefusedRunGivesItsStartBack) {
  runtime.instant_end = WorkerEnd{.refusal = Refusal{}};
  start_with(std::string(hourly) + "budgets: {daily: {starts: 1}}");
  advance(3h);
  EXPECT_THAT(runs(), testing::Each(testing::Field(&RunRecord::state, refused)));
  EXPECT_EQ(runs().size(), 3);
}

TEST_F(Budgeting, ACapIsReservedUntilTheRunSettles) {
  start_with("budgets: {weekly: {usd: 10}}");
  const auto first = submit_capped(6, 2);
  const auto second = submit_capped(6);
  EXPECT_THAT(history(second).run.verdict.value().message, HasSubstr("weekly"));
  end({first, 1}, 1, 1);
  EXPECT_EQ(runtime.workers.at({first, 2}).job.used.cost_usd, 1);
  EXPECT_EQ(state_of(second), held);
  end({first, 2}, 3);
  EXPECT_EQ(state_of(second), running);

  end({second, 1}, 6);
  const auto third = submit_capped(1);
  advance(4 * 24h + 14h);
  EXPECT_EQ(state_of(third), held);
  advance(30min);  // It is now Monday.
  EXPECT_EQ(state_of(third), running);
}

TEST_F(Budgeting, SpendingOutlivesTheRunsThatRetentionDeletes) {
  start_with("retention: 1h\nbudgets: {monthly: {usd: 5}}");
  end({submit_capped(5), 1}, 5);
  advance(48h);
  EXPECT_TRUE(runs().empty());
  const auto late = submit_capped(1);
  EXPECT_EQ(state_of(late), held);
  configure("budgets: {monthly: {usd: 6}}");
  EXPECT_EQ(state_of(late), running);
}

}  // namespace
}  // namespace troupe
