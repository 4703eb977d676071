#include "actors/poller/timeline_events.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class TimelineEvents : public testing::Test {
 protected:
  using Deed = forges::TimelineEntry::Kind;

  static Instant second(int count) { return Instant(std::chrono::seconds(count)); }

  void add(Deed deed, int at, const std::string& actor, const std::string& name = "") {
    timeline.entries.push_back(
        {deed, std::to_string(timeline.entries.size()), second(at), Person{actor, actor}, name});
  }

  void make_it_a_fork(const std::string& head) {
    timeline.item.subject.kind = SubjectKind::pull_request;
    timeline.item.head = {.commit = head, .from_fork = true};
  }

  std::vector<ForgeEvent> polled() { return new_events_in(timeline, cursor); }

  forges::Timeline timeline{.item = {.subject = {.number = 7}, .author = {"eve", "eve"}}};
  PollCursor cursor{.since = second(100)};
};

TEST_F(TimelineEvents, EachEntrySinceTheCursorIsAnEventOnce) {
  add(Deed::labelled, 99, "ann", "old");
  add(Deed::labelled, 100, "bob", "new");
  timeline.item.labels = {"old", "new"};
  const auto events = polled();
  ASSERT_THAT(events, SizeIs(1));
  EXPECT_THAT(events[0].labels_before.value(), ElementsAre("old"));
  EXPECT_EQ(events[0].actor.value().login, "bob");
  EXPECT_THAT(polled(), IsEmpty());
}

TEST_F(TimelineEvents, LabelsThatOnePersonChangesTogetherAreOneEvent) {
  add(Deed::labelled, 100, "ann", "a");
  add(Deed::labelled, 101, "ann", "b");
  add(Deed::labelled, 101, "bob", "c");
  add(Deed::labelled, 110, "bob", "d");
  const auto events = polled();  // The item is older than its timeline, and has no label yet.
  ASSERT_THAT(events, SizeIs(3));
  EXPECT_THAT(events[0].labels, ElementsAre("a", "b"));
  EXPECT_THAT(events[0].labels_before.value(), IsEmpty());
}

TEST_F(TimelineEvents, ALabelThatWasPutBackStandsOnlyForTheLastEvent) {
  add(Deed::labelled, 100, "ann", "a");
  add(Deed::unlabelled, 100, "ann", "a");
  add(Deed::labelled, 100, "ann", "a");
  timeline.item.labels = {"a"};
  const auto events = polled();
  ASSERT_THAT(events, SizeIs(3));
  EXPECT_THAT(events[0].polled.value().standing_labels, IsEmpty());
  EXPECT_THAT(events[2].polled.value().standing_labels, ElementsAre("a"));
}

TEST_F(TimelineEvents, AClosingUndoesWhatCameBeforeItButNotWhatCameAfter) {
  add(Deed::commented, 100, "ann");
  add(Deed::closed, 101, "ann");
  add(Deed::commented, 102, "ann");
  const auto events = polled();
  ASSERT_THAT(events, SizeIs(3));
  EXPECT_TRUE(events[0].polled.value().undone);
  EXPECT_FALSE(events[2].polled.value().undone);
  EXPECT_TRUE(events[2].is_closed);
}

TEST_F(TimelineEvents, APushWaitsUntilTheItemHasItsHead) {
  make_it_a_fork("first");
  add(Deed::pushed, 100, "ann", "second");
  EXPECT_THAT(polled(), IsEmpty());
  make_it_a_fork("second");
  EXPECT_THAT(polled(), SizeIs(1));
}

TEST_F(TimelineEvents, AForksHeadThatNoEntryExplainsIsPutDownToItsAuthor) {
  make_it_a_fork("second");
  add(Deed::opened, 50, "eve", "first");
  add(Deed::commented, 100, "ann");
  const auto edits = polled().at(0).polled.value().edits;
  ASSERT_THAT(edits, SizeIs(1));
  EXPECT_TRUE(edits[0].is_push);
  EXPECT_EQ(edits[0].suspects.at(0).login, "eve");
}

TEST_F(TimelineEvents, WhereEditsAreNotToldAnyoneWhoActedLaterMayHaveHiddenOne) {
  timeline.tells_edits = false;
  timeline.item.updated_at = format_instant(second(120));
  add(Deed::labelled, 100, "ann", "a");
  add(Deed::commented, 120, "mallory");
  const auto events = polled();
  ASSERT_THAT(events.at(0).polled.value().edits, SizeIs(1));
  EXPECT_EQ(events[0].polled.value().edits[0].suspects.at(1).login, "mallory");
  EXPECT_THAT(events.at(1).polled.value().edits, IsEmpty());
}

}  // namespace
}  // namespace troupe
