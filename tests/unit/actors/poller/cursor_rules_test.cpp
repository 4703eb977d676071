#include "actors/poller/cursor_rules.hpp"

#include <gmock/gmock.h>

#include "actors/runs/poll_times.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

class PollCursors : public testing::Test {
 protected:
  static constexpr Instant noon{std::chrono::days(20'000) + 12h};
  static constexpr Duration lag = 20s;

  void poll(Instant at, const std::vector<forges::Update>& updates) {
    begin_last_look(cursor, at, lag);
    advance_cursor(cursor, updates, {at, at});
  }

  PollCursor cursor{.floor = noon - 1h, .since = noon - 1h};
  runs::PollPace pace{.interval = 30s, .listed = 200, .lag = lag, .started_at = noon};
};

TEST_F(PollCursors, AnUpdateIsPassedOnlyAfterALookThatBeganOnceTheLagWasOver) {
  const std::vector<forges::Update> updates{{.at = noon - 5s}};
  poll(noon, updates);
  poll(noon + lag - 1s, updates);
  EXPECT_EQ(cursor.since, noon - 1h);
  poll(noon + lag, updates);
  EXPECT_EQ(cursor.since, noon - 5s + 1ms);
  poll(noon + 1h, {});
  EXPECT_EQ(cursor.since, noon - 5s + 1ms);
}

TEST_F(PollCursors, AnItemFromTheFutureTakesTheCursorNoFurtherThanTheForgesClock) {
  const std::vector<forges::Update> updates{{.at = noon + 5min}, {.at = noon + 1000h}};
  poll(noon, updates);
  poll(noon + lag, updates);
  EXPECT_EQ(cursor.since, noon + 1ms);
}

TEST_F(PollCursors, AWatchBeginsAfterTheNewestUpdateWhateverAProxysClockSays) {
  const std::vector<forges::Update> history{{.at = noon}};
  EXPECT_EQ(cursor_after(history, {noon, noon - 5min}, lag).floor, noon + 1ms);
  EXPECT_EQ(cursor_after(history, {noon, noon + 5min}, lag).floor, noon + lag);
}

TEST_F(PollCursors, AClockThatWasSetBackTakesTheCursorWithIt) {
  cursor.since = noon;
  const Watch watch{.tried_at = noon, .cursor = cursor};
  EXPECT_EQ(resumed_cursor(watch, {noon + 30s, noon + 30s}, lag).value().since, noon);
  EXPECT_EQ(resumed_cursor(watch, {noon + 30s, noon + 30s - 5min}, lag).value().since,
            noon - 5min - lag);
}

TEST_F(PollCursors, ACatchUpBeginsShortlyBeforeTheLastWebhookButNotBeforeTheFirst) {
  Watch watch{.first_heard_at = noon - 9h, .first_event_at = noon - 9h - 1s};
  EXPECT_EQ(resumed_cursor(watch, {noon, noon}, lag).value().since, noon - 9h - 1s);
  watch.covered_at = noon - 2h;
  EXPECT_EQ(resumed_cursor(watch, {noon, noon}, lag).value().since, noon - 2h - 10min);
}

TEST_F(PollCursors, QuietRepositoriesShareTwentyPollsAnInterval) {
  Watch watch{.is_listed = true, .active_at = noon - 23h, .tried_at = noon};
  EXPECT_EQ(runs::next_poll_time(watch, pace, std::nullopt, noon), noon + 30s);
  watch.active_at = noon - 25h;
  EXPECT_EQ(runs::next_poll_time(watch, pace, std::nullopt, noon), noon + 5min);
}

TEST_F(PollCursors, AnActiveRepositoryGoesBeforeAQuietOneThatHasNotWaitedLong) {
  std::vector<WatchTimes> watches{{"quiet", true, {}, noon - 2min, noon},
                                  {"active", true, noon, noon - 30s, noon}};
  EXPECT_EQ(runs::most_due(watches, noon - 1h, noon)->name, "active");
  watches[0].tried_at = noon - 10min;
  EXPECT_EQ(runs::most_due(watches, noon - 1h, noon)->name, "quiet");
  EXPECT_EQ(runs::most_due(watches, noon - 1h, noon - 1s), nullptr);
}

}  // namespace
}  // namespace troupe
