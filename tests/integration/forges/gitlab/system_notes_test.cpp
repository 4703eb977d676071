#include "drivers/forges/gitlab/system_notes.hpp"

#include <gmock/gmock.h>

namespace troupe::forges::gitlab {
namespace {

TEST(GitLabSystemNotes, NameEachAssignee) {
  using enum TimelineEntry::Kind;
  const auto deed = [](TimelineEntry::Kind kind, const std::string& login) {
    return testing::AllOf(testing::Field(&TimelineEntry::kind, kind),
                          testing::Field(&TimelineEntry::name, login),
                          testing::Field(&TimelineEntry::id, "5 " + login));
  };
  EXPECT_THAT(deeds_in_note("assigned to @a, @b.c, and @d and unassigned @e", {.id = "5"}),
              testing::ElementsAre(deed(assigned, "a"), deed(assigned, "b.c"), deed(assigned, "d"),
                                   deed(unassigned, "e")));
  EXPECT_THAT(deeds_in_note("requested review from @a", {}), testing::IsEmpty());
}

TEST(GitLabSystemNotes, TellOfANewTitleInBothForms) {
  for (const auto* text : {"changed title from **a** to **b**", "<p>changed title from <code>a"}) {
    EXPECT_EQ(deeds_in_note(text, {}).at(0).kind, TimelineEntry::Kind::edited) << text;
  }
}

TEST(GitLabSystemNotes, TakeNoCommitsTitleForTheLinkOfAPush) {
  const auto link = push_link_in(
                        "added 1 commit\n\n<ul><li>c2 - diff_id=9&start_sha=c9</li></ul>\n\n"
                        "[Compare with previous version](/a/b/diffs?diff_id=2&start_sha=c1)")
                        .value();
  EXPECT_EQ(link.version, "2");
  EXPECT_EQ(link.old_head, "c1");
  EXPECT_FALSE(push_link_in("added 1 design"));
}

TEST(GitLabSystemNotes, TellWhetherAnIssueIsConfidential) {
  EXPECT_EQ(confidentiality_in("made the issue confidential"), true);
  EXPECT_EQ(confidentiality_in("made the task visible to everyone"), false);
  EXPECT_EQ(confidentiality_in("changed title from a to confidential"), std::nullopt);
}

}  // namespace
}  // namespace troupe::forges::gitlab
