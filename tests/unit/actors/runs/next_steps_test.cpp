#include "actors/runs/next_steps.hpp"

#include <gtest/gtest.h>

#include "actors/runs/continuations.hpp"
#include "actors/runs/cost_series.hpp"

namespace troupe::runs {
namespace {

RunRecord record_ended_as(RunState state, Reason reason, Changes changes = {ChangeState::none}) {
  return {.state = state, .verdict = Verdict{state, reason}, .changes = std::move(changes)};
}

std::optional<InboxKind> kind_in_inbox(const RunRecord& run) {
  const auto item = inbox_item_for(run);
  return item ? std::optional(item->kind) : std::nullopt;
}

TEST(Inbox, ADraftIsListedUntilPeopleHaveClosedIt) {
  auto run = record_ended_as(RunState::timed_out, Reason::timeout,
                             {.state = ChangeState::published, .draft = true});
  EXPECT_EQ(kind_in_inbox(run), InboxKind::limit);
  run.changes.fate = PullFate::closed;
  EXPECT_EQ(kind_in_inbox(run), std::nullopt);
}

TEST(Inbox, WhatAPersonHasStoppedOrWhatCannotBeAppliedNeedsNobody) {
  const Changes kept{ChangeState::kept, {"shed"}};
  EXPECT_EQ(kind_in_inbox(record_ended_as(RunState::completed, Reason::stop, kept)),
            InboxKind::kept);
  EXPECT_EQ(kind_in_inbox(record_ended_as(RunState::cancelled, Reason::cancelled, kept)),
            std::nullopt);
  EXPECT_EQ(kind_in_inbox(record_ended_as(RunState::completed, Reason::stop,
                                          {ChangeState::kept, {}, {".env"}})),
            std::nullopt);
}

TEST(Inbox, AFailureOfAMemberIsLeftToItsRoot) {
  auto run = record_ended_as(RunState::failed, Reason::exit);
  EXPECT_EQ(kind_in_inbox(run), InboxKind::failed);
  run.lineage.role = Role::check;
  EXPECT_EQ(kind_in_inbox(run), std::nullopt);
}

TEST(Continuing, ALimitIsRaisedOnlyAboveTheOneThatTheWorkBeganWith) {
  const RunSpec raised_by_an_admin{.max_cost_usd = 9, .first_limits = SpendingLimits{.usd = 2}};
  EXPECT_FALSE(raises_limits(raised_by_an_admin, {.turns = 1000, .usd = 2}));
  EXPECT_TRUE(raises_limits(raised_by_an_admin, {.usd = 3}));
}

TEST(CostSeries, AttemptsAddUpAndEndAtTheirFinalCost) {
  const auto at = [](int ms) { return Instant(Duration(ms)); };
  const auto attempt = [&](int start, int end, double usd) {
    return AttemptRecord{.usage = {.cost_usd = usd}, .started_at = at(start), .ended_at = at(end)};
  };
  const std::vector<MarkedAttempt> attempts{{attempt(1, 5, 3), {{at(2), 1}}},
                                            {attempt(6, 9, 2), {{at(7), 4}}}};
  std::vector<std::pair<Instant, double>> series;
  for (const auto& mark : cost_series(attempts)) {
    series.emplace_back(mark.at, mark.usd);
  }
  EXPECT_EQ(series, (decltype(series){{at(1), 0}, {at(2), 1}, {at(5), 3}, {at(7), 5}}));
  EXPECT_TRUE(cost_series(std::vector<MarkedAttempt>(1)).empty());
}

}  // namespace
}  // namespace troupe::runs
