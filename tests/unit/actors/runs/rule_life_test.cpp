#include "actors/runs/rule_life.hpp"

#include <gmock/gmock.h>

#include "messages/repository_choice.hpp"

namespace troupe::runs {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Optional;

RunRecord ended_as(RunState state, Reason reason) {
  return {.state = state, .verdict = Verdict{state, reason}};
}

std::optional<SkipReason> skip_reason(const RuleStanding& standing, WhileOpen while_open) {
  RepositoryRun wanted;
  wanted.run.spec.hosted = HostedRepository{.while_open = while_open};
  const auto skipped = why_skip("upkeep", wanted, standing);
  return skipped ? std::optional(skipped->reason) : std::nullopt;
}

TEST(RuleLife, OnlyAnOpenPullRequestCanBeBuiltOn) {
  for (const auto mode : {WhileOpen::skip, WhileOpen::update}) {
    EXPECT_EQ(skip_reason({.failures = 2, .fates = {PullFate::closed}}, mode), std::nullopt);
    EXPECT_EQ(skip_reason({.pause_cause = "x", .open_pull = OwnPull{}}, mode), SkipReason::paused);
    EXPECT_EQ(skip_reason({.open_run = RunId{"r"}, .open_pull = OwnPull{}}, mode),
              SkipReason::run_open);
  }
  EXPECT_EQ(skip_reason({.open_pull = OwnPull{}}, WhileOpen::skip), SkipReason::pull_request_open);
  EXPECT_EQ(skip_reason({.open_pull = OwnPull{}}, WhileOpen::update), std::nullopt);
}

TEST(RuleLife, OutagesCancellationsAndSkipsSayNothingAboutARule) {
  using enum RunState;
  const auto score = [](RunState state, Reason reason) {
    return score_of({ended_as(state, reason)}, {}, false);
  };
  EXPECT_EQ(score(completed, Reason::stop), Score::success);
  EXPECT_EQ(score(failed, Reason::exit), Score::failure);
  EXPECT_EQ(score(failed, Reason::provider_auth), Score::failure);
  EXPECT_EQ(score(refused, Reason::checkout_failed), Score::failure);
  EXPECT_EQ(score(timed_out, Reason::timeout), Score::failure);
  EXPECT_EQ(score(unknown_exit, Reason::signal), Score::failure);
  EXPECT_EQ(score(failed, Reason::provider_error), Score::neither);
  EXPECT_EQ(score(timed_out, Reason::rate_limited), Score::neither);
  EXPECT_EQ(score(refused, Reason::forge_unavailable), Score::neither);
  EXPECT_EQ(score(unknown_exit, Reason::node_lost), Score::neither);
  EXPECT_EQ(score(cancelled, Reason::cancelled), Score::neither);
  EXPECT_EQ(score(skipped, Reason::nothing_to_do), Score::neither);
}

TEST(RuleLife, ACompletedRunFailsWithItsChildOrItsPublishing) {
  RunHistory family{ended_as(RunState::completed, Reason::stop)};
  EXPECT_EQ(score_of(family, {}, true), Score::failure);
  family.run.loop = LoopRecord{.state = LoopState::incomplete};
  family.members = {ended_as(RunState::failed, Reason::provider_error)};
  EXPECT_EQ(score_of(family, {}, false), Score::neither);
  family.members = {ended_as(RunState::failed, Reason::exit)};
  EXPECT_EQ(score_of(family, {}, false), Score::failure);
  EXPECT_EQ(score_of(family, {{RunId{}, Reason::provider_error}}, false), Score::neither);
  EXPECT_EQ(score_of(family, {{RunId{}, Reason::provider_rejected}}, false), Score::failure);
}

TEST(RuleLife, ThreeSetbacksInARowPauseARuleOnce) {
  using enum PullFate;
  EXPECT_EQ(failures_after(2, Score::success), 0);
  EXPECT_EQ(failures_after(2, Score::neither), 2);
  EXPECT_THAT(why_pause({.failures = failures_after(2, Score::failure)}),
              Optional(HasSubstr("runs failed")));
  EXPECT_THAT(why_pause({.fates = {closed, closed, closed, merged}}),
              Optional(HasSubstr("closed unmerged")));
  EXPECT_EQ(why_pause({.failures = 2, .fates = {closed, closed}}), std::nullopt);
  EXPECT_EQ(why_pause({.fates = {closed, merged, closed, closed}}), std::nullopt);
  EXPECT_EQ(why_pause({.fates = {open, closed, closed, closed}}), std::nullopt);
  EXPECT_EQ(why_pause({.pause_cause = "x", .failures = 4}), std::nullopt);
}

TEST(RuleLife, ChecksOfAPullRequestSlowDownAndEnd) {
  const Instant start;
  const auto wait = [&](PullFate fate, Duration age) -> std::optional<Duration> {
    const auto next = next_check({.fate = fate, .changed_at = start}, start + age);
    return next ? std::optional<Duration>(*next - start - age) : std::nullopt;
  };
  EXPECT_EQ(wait(PullFate::open, 0s), 15s);
  EXPECT_EQ(wait(PullFate::open, 20min), 5min);
  EXPECT_EQ(wait(PullFate::open, 9000h), 15min);
  EXPECT_EQ(wait(PullFate::closed, 2h), 2h);
  EXPECT_EQ(wait(PullFate::closed, 8 * 24h), std::nullopt);
  EXPECT_EQ(wait(PullFate::merged, 0s), std::nullopt);
}

TEST(RuleLife, AMergeIsFinalAndOtherFatesCanChange) {
  const Instant later(5s);
  OwnPull pull{.fate = PullFate::closed};
  EXPECT_FALSE(
      apply_news(pull, {.fate = PullFate::closed, .remarks = std::vector<Comment>(1)}, later));
  EXPECT_FALSE(apply_news(pull, {.fate = PullFate::closed}, later));
  EXPECT_EQ(pull.remarks.size(), 1);
  EXPECT_TRUE(apply_news(pull, {.fate = PullFate::open}, later));
  EXPECT_EQ(pull.check_at, later + 15s);
  EXPECT_TRUE(apply_news(pull, {.fate = PullFate::merged}, later));
  EXPECT_FALSE(apply_news(pull, {.fate = PullFate::open}, later));
  EXPECT_EQ(pull.fate, PullFate::merged);
}

TEST(RuleLife, AGlobIsListedBelowItsLongestLiteralOwner) {
  EXPECT_EQ(glob_owner("acme/web-*"), "acme");
  EXPECT_EQ(glob_owner("acme/team/*/api"), "acme/team");
  EXPECT_EQ(glob_owner("ac?e/api"), "");
  EXPECT_TRUE(matches_repository("acme/web-[ab]", "Acme/Web-A"));
  EXPECT_FALSE(matches_repository("acme/web-*", "acme/web"));
}

}  // namespace
}  // namespace troupe::runs
