#include "actors/dispatcher/shortage.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Instant now;

Shortage low_memory() { return {Reason::low_memory, "it is low"}; }

TEST(Shortage, SaysWhatIsFreeAndWhatRunsWaitFor) {
  const auto ample = room_in_bytes(100 << 20, 10 << 20);
  const auto low = room_in_bytes(100 << 20, 9 << 20);
  EXPECT_FALSE(disk_shortage({.bytes = ample}));
  EXPECT_FALSE(memory_shortage(ample));
  EXPECT_THAT(disk_shortage({.bytes = low}).value().message,
              HasSubstr("9 MiB is free, and new runs wait for 10 MiB"));
  EXPECT_THAT(disk_shortage({ample, room_in_inodes(1000, 7)}).value().message,
              HasSubstr("7 inodes are free"));
  EXPECT_EQ(memory_shortage(low).value().reason, Reason::low_memory);
}

TEST(Shortage, OnlyAManualRunStartsAndEachOtherIsHeldOnce) {
  const RunId manual{"manual"};
  const RunId fresh{"fresh"};
  const RunId held{"held"};
  const QueueView queue{.candidates = {{.id = manual, .needs_slot = false},
                                       {.id = held, .hold = Hold{.reason = Reason::low_memory}},
                                       {.id = fresh},
                                       {.id = {"without a slot"}}}};
  const auto admission = hold_for_room({.runs = {manual, held, fresh}}, queue, low_memory(), now);
  EXPECT_THAT(admission.runs, ElementsAre(manual));
  ASSERT_EQ(admission.holds.size(), 1);
  EXPECT_EQ(admission.holds[0].run, fresh);
  EXPECT_EQ(admission.holds[0].reason, Reason::low_memory);
  EXPECT_EQ(admission.look_again, now + 1s);
}

TEST(Shortage, TheRestOfALongQueueWaitsWithoutAWrite) {
  QueueView queue{.candidates = std::vector<Candidate>(
                      50, {.id = {"old"}, .hold = Hold{.reason = Reason::low_memory}})};
  queue.candidates.push_back({.id = {"fresh"}});
  const auto admission = hold_for_room({.runs = {{"fresh"}}}, queue, low_memory(), now);
  EXPECT_TRUE(admission.runs.empty());
  EXPECT_TRUE(admission.holds.empty());
  EXPECT_TRUE(admission.look_again);
}

}  // namespace
}  // namespace troupe
