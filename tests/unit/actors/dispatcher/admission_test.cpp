#include "actors/dispatcher/admission.hpp"

#include <gtest/gtest.h>

namespace troupe {
namespace {

using namespace std::chrono_literals;

const Instant now(1000s);

std::string admitted(const QueueView& queue, int slots, const Budgets& budgets = {}) {
  std::string ids;
  for (const auto& run : admit(queue, slots, budgets, now).runs) {
    ids += run.text;
  }
  return ids;
}

TEST(Admission, TakesTheOldestWhileSlotsAreFree) {
  QueueView queue{.running = 1, .candidates = {{{"a"}}, {{"b"}}, {{"c"}}}};
  EXPECT_EQ(admitted(queue, 3), "ab");
  EXPECT_EQ(admitted(queue, 1), "");
  queue.paused = true;
  EXPECT_EQ(admitted(queue, 3), "");
}

TEST(Admission, AManualRunNeedsNoSlot) {
  EXPECT_EQ(admitted({.running = 1, .candidates = {{{"a"}}, {{"m"}, "", false}}}, 1), "m");
}

TEST(Admission, AFolderIsHeldWithAllThatIsAboveAndBelowIt) {
  const QueueView queue{.running = 1,
                        .busy = {"/w/app"},
                        .candidates = {{{"a"}, "/w/app"},
                                       {{"b"}, "/w/app/src"},
                                       {{"c"}, "/w/apple"},
                                       {{"d"}, "/w/apple/core"},
                                       {{"e"}, "/"},
                                       {{"f"}}}};
  EXPECT_EQ(admitted(queue, 9), "cf");
}

TEST(Admission, YoungerRunsInSubfoldersCannotStarveAnOlderOne) {
  EXPECT_EQ(
      admitted({.running = 1, .busy = {"/w/x"}, .candidates = {{{"a"}, "/w"}, {{"b"}, "/w/y"}}}, 9),
      "");
}

TEST(Admission, ARunKeepsItsFolderButNoSlotBetweenAttempts) {
  QueueView queue{
      .candidates = {{{"a"}, "/w/x"}, {{"r"}, "/w", true, now + 5s}, {{"b"}, "/other"}}};
  EXPECT_EQ(admitted(queue, 1), "b");
  EXPECT_EQ(admit(queue, 1, {}, now).look_again, now + 5s);
  queue.candidates[1].retry_at = now;
  EXPECT_EQ(admitted(queue, 1), "r");
}

TEST(Admission, RunsThatWaitForTheirRepositorysCheckoutTakeNoSlot) {
  QueueView queue{.running = 1,
                  .candidates = {{.id = {"a"}, .repository = "slow"},
                                 {.id = {"b"}, .repository = "slow"},
                                 {.id = {"c"}, .repository = "other"},
                                 {.id = {"d"}},
                                 {.id = {"e"}}},
                  .checking_out = {"slow"}};
  EXPECT_EQ(admitted(queue, 3), "cd");
  EXPECT_TRUE(admit(queue, 3, {}, now).awaits_checkout);
  EXPECT_FALSE(admit({.candidates = {{.repository = "slow"}}}, 3, {}, now).awaits_checkout);
}

TEST(Admission, ARepositorysNextRunStartsOnceTheWorkerBeforeItHas) {
  QueueView queue{
      .candidates = {{.id = {"a"}, .repository = "r"}, {.id = {"b"}, .repository = "r"}}};
  EXPECT_EQ(admitted(queue, 9), "a");
  queue.running = 1;
  queue.candidates.erase(queue.candidates.begin());
  EXPECT_EQ(admitted(queue, 9), "b");
}

TEST(Admission, ARunThatCannotStartDoesNotHoldItsRepository) {
  const QueueView queue{
      .busy = {"issue-1"},
      .candidates = {{.id = {"a"}, .workspace = "issue-1", .repository = "r"},
                     {.id = {"b"}, .workspace = "issue-2", .retry_at = now + 5s, .repository = "r"},
                     {.id = {"c"}, .workspace = "issue-3", .repository = "r"}}};
  EXPECT_EQ(admitted(queue, 9), "c");
}

TEST(Admission, RunsOfOneRoundShareWhatIsLeftOfTheBudget) {
  const Budgets budgets{{Window::daily, {.starts = 2, .usd = 0.3}}};
  const QueueView queue{.candidates = {{.id = {"a"}, .charge = {1, 0.1}},
                                       {.id = {"b"}, .workspace = "/w", .charge = {1, 0}},
                                       {.id = {"c"}, .workspace = "/w", .charge = {0, 0.1}},
                                       {.id = {"d"}, .charge = {0, 0.1}, .hold = Hold{}},
                                       {.id = {"e"}}},
                        .charged = {{Window::daily, {1, 0.1}}}};
  EXPECT_EQ(admitted(queue, 9, budgets), "ace");
  const auto holds = admit(queue, 9, budgets, now).holds;
  ASSERT_EQ(holds.size(), 2);
  EXPECT_EQ(holds[0].run.text, "b");
  EXPECT_EQ(holds[1].run.text, "d");
}

TEST(Admission, AHoldLastsUntilTheLastOfItsBudgetsIsRenewed) {
  const QueueView queue{.candidates = {{.id = {"a"}, .charge = {1, 0}}},
                        .charged = {{Window::daily, {2, 0}}, {Window::weekly, {2, 0}}}};
  const auto hold_under = [&](std::int64_t daily, std::int64_t weekly) {
    const Budgets budgets{{Window::daily, {daily}}, {Window::weekly, {weekly}}};
    return admit(queue, 1, budgets, now).holds.at(0);
  };
  EXPECT_EQ(hold_under(2, 9).until, Instant(24h));
  EXPECT_EQ(hold_under(2, 2).until, Instant(4 * 24h));
  EXPECT_EQ(hold_under(2, 2).message,
            "the weekly budget of 2 starts is used up; the run is held until 1970-01-05 00:00 UTC");
  EXPECT_EQ(hold_under(0, 2).until, std::nullopt);
}

TEST(Admission, AHoldFollowsItsCauseAndIsOtherwiseLeftAlone) {
  const Budgets budgets{{Window::daily, {.starts = 1}}};
  const Hold rate_limit{.reason = Reason::issue_rate_limit, .until = now + 1s};
  QueueView queue{.candidates = {{.id = {"a"}, .charge = {1, 0}, .hold = rate_limit}},
                  .charged = {{Window::daily, {1, 0}}}};
  EXPECT_TRUE(admit(queue, 1, budgets, now).holds.empty());
  queue.candidates[0].hold = admit(queue, 1, budgets, now + 1s).holds.at(0);
  EXPECT_EQ(queue.candidates[0].hold->reason, Reason::over_budget);
  EXPECT_TRUE(admit(queue, 1, budgets, now + 2s).holds.empty());
  EXPECT_TRUE(admit(queue, 1, budgets, now + 2s).released.empty());
  EXPECT_EQ(admit(queue, 1, budgets, now + 24h).holds.at(0).until, Instant(48h));
  EXPECT_EQ(admit(queue, 0, {}, now + 2s).released.size(), 1);
}

TEST(Admission, ACapThatCanNeverFitIsNotHeldForEver) {
  EXPECT_EQ(
      admitted({.candidates = {{.id = {"a"}, .charge = {0, 9}}}}, 1, {{Window::daily, {.usd = 1}}}),
      "a");
}

}  // namespace
}  // namespace troupe
