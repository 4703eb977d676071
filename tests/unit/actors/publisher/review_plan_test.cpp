#include "actors/publisher/review_plan.hpp"

#include <gmock/gmock.h>

#include "actors/publisher/action_rules.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr std::string_view diff =
    "diff --git a/old b/new name\n--- a/old\n+++ b/new name\t\n"
    "@@ -1,3 +1,4 @@\n one\n--- a/two\n+++ b/two\n+extra\n three\n"
    "@@ -20 +21 @@ int main()\n-a\n\\ No newline at end of file\n+b\n"
    "diff --git a/fresh b/fresh\n--- /dev/null\n+++ b/fresh\n@@ -0,0 +1 @@\n+first\n";

forges::NewReview planned(std::vector<LineRemark> remarks, const std::vector<Comment>& posted = {},
                          const forges::Driver& forge = {.max_comment_bytes = 4000}) {
  return plan_review({"Words.", std::move(remarks)}, "<!-- troupe:r -->", DiffLines(diff), posted,
                     forge);
}

TEST(DiffLines, KnowsEachLineOfTheNewFilesThoughOneLooksLikeAHeader) {
  const DiffLines lines(diff);
  EXPECT_EQ(lines.find("new name", 4).value().old_line, 3);
  EXPECT_EQ(lines.find("new name", 4).value().old_path, "old");
  EXPECT_FALSE(lines.find("new name", 2).value().old_line);
  EXPECT_THAT(lines.find("new name", 21).value().hunk, testing::StartsWith("@@ -20"));
  EXPECT_EQ(lines.find("fresh", 1).value().old_path, "fresh");
  EXPECT_FALSE(lines.find("new name", 5) || lines.find("old", 1) || lines.find("two", 3));
}

TEST(ReviewPlan, ARemarkOutsideTheDiffGoesIntoTheSummary) {
  const auto plan = planned({{"fresh", 1, {}, "Near."}, {"fresh", 2, {}, "Far, @owner."}});
  ASSERT_THAT(plan.remarks, SizeIs(1));
  EXPECT_THAT(plan.remarks[0].body, HasSubstr("Near."));
  EXPECT_THAT(plan.summary, HasSubstr("`fresh`, line 2:\n\nFar,"));
  EXPECT_THAT(plan.summary, Not(HasSubstr("@owner")));
}

TEST(ReviewPlan, ASuggestionCanBeAppliedOnlyIfAllOfItsLinesAreMarked) {
  const auto plan = planned({{"new name", 4, 2, "a", "x"}, {"new name", 21, 4, "b", "x"}}, {},
                            {.max_comment_bytes = 4000, .counts_suggested_lines = true});
  EXPECT_THAT(plan.remarks.at(0).body, HasSubstr("```suggestion:-2+0\nx\n```"));
  EXPECT_EQ(plan.remarks.at(0).start_line, 2);
  EXPECT_THAT(plan.remarks.at(1).body, HasSubstr("```\nx\n```"));
  EXPECT_FALSE(plan.remarks.at(1).start_line);
}

TEST(ReviewPlan, ARemarkIsRepeatedOnlyOnceItIsResolved) {
  Comment earlier{.body = planned({{"new name", 1, {}, "It leaks."}}).remarks.at(0).body,
                  .place = RemarkPlace{}};
  const LineRemark moved{"new name", 3, {}, "it  leaks.\n"};
  EXPECT_THAT(planned({moved}, {earlier}).remarks, IsEmpty());
  EXPECT_THAT(planned({moved, moved}, {earlier}).remarks, SizeIs(1));
  earlier.place.value().is_resolved = true;
  EXPECT_THAT(planned({moved}, {earlier}).remarks, SizeIs(1));
}

TEST(ReviewPlan, AReviewThatGoesOnAfterAFailureDoesNotCountItsOwnRemarksAsEarlier) {
  const LineRemark remark{"fresh", 1, {}, "It leaks."};
  const Comment posted{.body = planned({remark}).remarks.at(0).body};
  EXPECT_THAT(planned({remark}, {posted}).summary, Not(HasSubstr("still hold")));
  const auto next = plan_review({"", {remark}}, "<!-- troupe:next -->", DiffLines(diff), {posted},
                                {.max_comment_bytes = 4000});
  EXPECT_THAT(next.summary, HasSubstr("still hold: 1."));
}

TEST(ReviewPlan, TheSummaryCountsWhatItHasNoRoomFor) {
  const auto plan = planned(std::vector<LineRemark>(9, {"far", 1, {}, std::string(1000, 'x')}));
  EXPECT_LE(plan.summary.size(), 4000);
  EXPECT_THAT(plan.summary, HasSubstr("no room here: 6."));
}

TEST(ReviewPlan, OnlyFindingsWithALineBecomeRemarks) {
  LoopRecord loop{.state = LoopState::blocked};
  loop.outcomes.push_back({.blockers = {"a.c:7: It leaks: see b.", "Note: no test.", ": x"}});
  const auto remarks = review_from(loop).remarks;
  ASSERT_THAT(remarks, SizeIs(1));
  EXPECT_EQ(std::tie(remarks[0].path, remarks[0].line, remarks[0].body),
            std::tuple("a.c", 7, "It leaks: see b."));
  EXPECT_TRUE(remarks[0].is_blocking);
}

TEST(ActionRules, TheStatusPassesOnlyForAReviewWithNoBlockingRemark) {
  Publication publication;
  publication.spec.about = RunSubject{.status = "review"};
  EXPECT_EQ(final_status(publication, {}).state, forges::StatusState::error);
  EXPECT_EQ(final_status(publication, {.blocking = 1}).state, forges::StatusState::failure);
  EXPECT_EQ(final_status(publication, {.blocking = 0}).state, forges::StatusState::success);
}

TEST(ActionRules, OnlyLabelsThatChangeAreSent) {
  const auto edit = label_edit({.labels = {"Bug", "Old"}}, {{"bug", "new"}, {"old", "gone"}});
  EXPECT_THAT(edit.add, ElementsAre("new"));
  EXPECT_THAT(edit.remove, ElementsAre("Old"));
}

}  // namespace
}  // namespace troupe
