#include "actors/publisher/shipping_rules.hpp"

#include <gtest/gtest.h>

namespace troupe {
namespace {

Publication ended(RunState state, ChangeIntent intent, std::optional<std::string> rule = {}) {
  Publication publication{.first = {{"r1"}, 1}, .intent = intent};
  publication.spec.hosted.emplace();
  publication.family.run = {.id = {"r1"},
                            .origin = {.trigger = std::move(rule)},
                            .state = state,
                            .verdict = Verdict{state}};
  return publication;
}

const StartingPoint on_develop{.default_branch = "main", .base_branch = "develop"};

TEST(Shipping, FinishedWorkShipsAndStoppedWorkIsADraft) {
  EXPECT_EQ(shipping_of(ended(RunState::completed, ChangeIntent::apply)), Shipping::finished);
  EXPECT_EQ(shipping_of(ended(RunState::failed, ChangeIntent::keep)), Shipping::keep);
  EXPECT_EQ(shipping_of(ended(RunState::skipped, ChangeIntent::keep)), Shipping::keep);
  EXPECT_EQ(shipping_of(ended(RunState::timed_out, ChangeIntent::keep)), Shipping::draft);
  auto blocked = ended(RunState::completed, ChangeIntent::keep);
  blocked.family.run.loop = LoopRecord{.state = LoopState::blocked};
  EXPECT_EQ(shipping_of(blocked), Shipping::draft);
}

TEST(Shipping, WithoutPublishingOnlyAPersonShips) {
  auto publication = ended(RunState::completed, ChangeIntent::apply);
  publication.spec.hosted->publish = Publish::none;
  EXPECT_EQ(shipping_of(publication), Shipping::keep);
  publication.by_hand = true;
  EXPECT_EQ(shipping_of(publication), Shipping::finished);
}

TEST(Shipping, WorkWithoutASubjectGetsANewBranchOfItsRuleOrRun) {
  const auto branches = [](const std::optional<std::string>& rule) {
    const auto publication = ended(RunState::completed, ChangeIntent::apply, rule);
    const auto usual = usual_destination(publication, on_develop).value();
    EXPECT_TRUE(usual.must_be_new);
    EXPECT_EQ(usual.pull_into, "develop");
    return usual.branch + ' ' + own_destination(publication, on_develop).branch;
  };
  EXPECT_EQ(branches("up.keep"), "troupe/up.keep troupe/up.keep-r1");
  EXPECT_EQ(branches("yarn.lock"), "troupe/yarn-lock troupe/yarn-lock-r1");
  EXPECT_EQ(branches(std::nullopt), "troupe/r1 troupe/r1-1");
}

TEST(Shipping, ADraftIsNeverAddedToAnOpenPullRequest) {
  auto start = on_develop;
  start.branch = "troupe/upkeep";
  const auto finished = ended(RunState::completed, ChangeIntent::apply, "upkeep");
  EXPECT_EQ(usual_destination(finished, start).value().branch, "troupe/upkeep");
  const auto draft = ended(RunState::timed_out, ChangeIntent::keep, "upkeep");
  EXPECT_FALSE(usual_destination(draft, start));
  EXPECT_EQ(own_destination(draft, start).pull_into, "troupe/upkeep");
}

}  // namespace
}  // namespace troupe
