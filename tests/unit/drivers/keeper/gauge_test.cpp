#include "drivers/keeper/gauge.hpp"

#include <gtest/gtest.h>

#include "drivers/keeper/ranking.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Gauge::Time start;

// Its floor is 100, and it is low under 200.
Room room(std::int64_t free) { return room_in_bytes(2000, free); }

Gauge measured_at(std::int64_t used, const Room& seen, std::optional<std::int64_t> cap = {}) {
  Gauge gauge({.cap = cap, .timeout = 2s});
  EXPECT_TRUE(gauge.wants_measuring(seen, start));
  gauge.begin_measuring(start);
  gauge.measured(used, start + 100ms);
  return gauge;
}

TEST(Room, TheFloorScalesDownAndHasABound) {
  EXPECT_EQ(room_in_bytes(100'000'000, 0).floor, 5'000'000);
  EXPECT_FALSE(room_in_bytes(100LL << 40, 1LL << 30).is_low());
  EXPECT_TRUE(room_in_bytes(100LL << 40, (1LL << 30) - 1).is_low());
  EXPECT_FALSE(room_in_inodes(1LL << 30, 10'000).is_low());
  EXPECT_FALSE(room_in_inodes(0, 0).is_low());  // btrfs reports this.
}

TEST(Room, OnlyASmallAmountMayComeOutOfTheFloor) {
  EXPECT_TRUE(room(600).fits(500));
  EXPECT_FALSE(room(599).fits(500));
  EXPECT_TRUE(room(20).fits(10));
  EXPECT_TRUE(Room{}.fits(500));
}

TEST(Gauge, AJobWithoutACapIsNotMeasuredWhileThereIsRoom) {
  Gauge gauge({});
  EXPECT_FALSE(gauge.wants_measuring(room(200), start + 1h));
  EXPECT_TRUE(gauge.wants_measuring(room(199), start + 1h));
}

TEST(Gauge, GrowthOnTheMachineThatCouldBreakTheCapBringsAMeasurementForward) {
  auto gauge = measured_at(400, room(1000), 500);
  EXPECT_FALSE(gauge.wants_measuring(room(900), start + 1s));
  EXPECT_TRUE(gauge.wants_measuring(room(899), start + 1s));
}

TEST(Gauge, ADearMeasurementIsRepeatedLessOften) {
  auto gauge = measured_at(400, room(1000), 500);
  EXPECT_FALSE(gauge.wants_measuring(room(500), start + 299ms));
  EXPECT_FALSE(gauge.wants_measuring(room(1000), start + 10s));
  EXPECT_TRUE(gauge.wants_measuring(room(1000), start + 10100ms));
}

TEST(Gauge, ACapHoldsWhateverTheRank) {
  EXPECT_FALSE(measured_at(500, room(1000), 500).verdict(room(1000), Rank::first, start));
  const auto overuse = measured_at(501, room(1000), 500).verdict(room(1000), Rank::behind, start);
  ASSERT_TRUE(overuse);
  EXPECT_EQ(overuse->used, 501);
  EXPECT_EQ(overuse->limit, 500);
}

TEST(Gauge, AShortageEndsTheFirstJobOnlyIfThatRelievesIt) {
  const auto ends = [](std::int64_t used, std::int64_t free, Rank rank) {
    return measured_at(used, room(free)).verdict(room(free), rank, start).has_value();
  };
  EXPECT_TRUE(ends(300, 99, Rank::first));
  EXPECT_FALSE(ends(300, 100, Rank::first));
  EXPECT_FALSE(ends(300, 99, Rank::behind));
  EXPECT_FALSE(ends(89, 10, Rank::first));
  EXPECT_FALSE(ends(10, 99, Rank::first));
}

TEST(Gauge, AShortageWaitsForUnmeasuredJobsUnlessNoneCanBeLarger) {
  const auto gauge = measured_at(300, room(50));
  EXPECT_FALSE(gauge.verdict(room(50), Rank::unsure, start + 1999ms));
  EXPECT_TRUE(gauge.verdict(room(50), Rank::unsure, start + 2s));
  EXPECT_TRUE(measured_at(1000, room(50)).verdict(room(50), Rank::unsure, start));
}

TEST(Gauge, ThePauseShrinksWithTheHeadroom) {
  Gauge gauge({});
  for (const auto& [free, pause] : {std::pair(2000, 250ms), {300, 100ms}, {0, 20ms}}) {
    gauge.wants_measuring(room(free), start);
    EXPECT_EQ(gauge.pause(), pause);
  }
}

using Keepers = ScratchProject;

TEST_F(Keepers, ExactlyOneOfTheMeasuredJobsIsFirst) {
  using enum Ranking::Table;
  constexpr std::int64_t much = 1LL << 40;
  Ranking one(root, 1);
  one.enter(disk, much);
  EXPECT_EQ(one.rank(disk, much), Rank::first);
  {
    Ranking two(root, 2);
    EXPECT_EQ(one.rank(disk, much), Rank::unsure);
    two.enter(memory, 2 * much);
    two.enter(disk, much);
    EXPECT_EQ(one.rank(disk, much), Rank::behind);
    EXPECT_EQ(two.rank(disk, much), Rank::first);
    two.enter(disk, much / 2);
    EXPECT_EQ(one.rank(disk, much), Rank::first);
    two.enter(disk, 2 * much);
  }
  EXPECT_EQ(one.rank(disk, much), Rank::first);
}

}  // namespace
}  // namespace troupe
