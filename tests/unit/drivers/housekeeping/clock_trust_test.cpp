#include "drivers/housekeeping/clock_trust.hpp"

#include <gtest/gtest.h>

#include "drivers/state/caches.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

const Instant start(days(20'000));
const ClockTrust known{start, "boot", 1h};

TEST(ClockTrust, AClockThatKeepsPaceWithTheUptimeIsBelieved) {
  const auto trust = next_trust(known, {start + days(90) + 2s, "boot", days(90) + 1h});
  EXPECT_EQ(trust.trusted, start + days(90) + 2s);
  EXPECT_FALSE(trust.jump);
}

TEST(ClockTrust, AfterAJumpOnlyTheUptimeCounts) {
  EXPECT_EQ(next_trust(known, {start + days(1), "boot", 2h}).trusted, start + 1h);
  EXPECT_EQ(next_trust(known, {start + days(400), "next", 5min}).trusted, start + 5min);
  EXPECT_EQ(first_trust(start, {start + days(400), "boot", days(500)}).trusted, start);
}

TEST(ClockTrust, AWeekendOffIsBelieved) {
  EXPECT_EQ(next_trust(known, {start + 60h, "next", 5min}).trusted, start + 60h);
}

TEST(ClockTrust, AClockThatIsPutRightEndsTheDoubt) {
  const auto doubt = next_trust(known, {start + days(400), "boot", 2h});
  const auto trust = next_trust(doubt, {start + 2h, "boot", 3h});
  EXPECT_EQ(trust.trusted, start + 2h);
  EXPECT_FALSE(trust.jump);
}

TEST(ClockTrust, AClockThatWasBehindHasJumpedWhenItIsPutRight) {
  const auto behind = next_trust(known, {Instant(1h), "next", 1h});
  EXPECT_EQ(next_trust(behind, {start + 2h, "next", 2h}).trusted, Instant(2h));
}

TEST(ClockTrust, WeeksOffAreBelievedAfterAWeekOfUptimeAndALaterJumpIsNot) {
  const auto back = start + days(60);
  auto trust = next_trust(known, {back, "next", 0h});
  trust = next_trust(trust, {back + days(6), "next", days(6)});
  EXPECT_EQ(trust.trusted, start + days(6));
  EXPECT_EQ(next_trust(trust, {back + days(7), "next", days(7)}).trusted, back + days(7));
  EXPECT_EQ(next_trust(trust, {back + days(400), "next", days(7)}).trusted, back + days(7));
}

TEST(ClockTrust, AMachineThatIsOnForADayEachWeekIsNeverFarBehind) {
  auto trust = known;
  for (int week = 1; week <= 100; ++week) {
    const auto wall = start + week * days(7);
    trust = next_trust(trust, {wall, std::to_string(week), days(1)});
    EXPECT_LT(wall - trust.trusted, 15 * days(7));
  }
}

TEST(CacheExpiry, ACopyLastsAWeekAndAMirrorAMonth) {
  EXPECT_FALSE(has_expired({CacheKind::copy, "a", start}, start + days(7)));
  EXPECT_TRUE(has_expired({CacheKind::spare, "a", start}, start + days(8)));
  EXPECT_FALSE(has_expired({CacheKind::mirror, "a.git", start}, start + days(30)));
  EXPECT_TRUE(has_expired({CacheKind::mirror, "a.git", start}, start + days(31)));
  EXPECT_TRUE(has_expired({CacheKind::mirror, "a.git.pruned", start}, start));
}

}  // namespace
}  // namespace troupe
