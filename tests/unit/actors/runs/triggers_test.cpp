// The rules between a trigger and a stored run, and between a family and its forge.

#include <gmock/gmock.h>

#include "actors/runs/forge_events.hpp"
#include "actors/runs/publications.hpp"
#include "actors/runs/retention.hpp"
#include "actors/runs/ticks.hpp"

namespace troupe::runs {
namespace {

using namespace std::literals;
using testing::ElementsAre;

constexpr Instant now{1000h};

TEST(ForgeEvents, OnlyAPostponedDeliveryWaitsForItsTime) {
  EXPECT_TRUE(is_delivery_due(0, now + 1h, now));
  EXPECT_FALSE(is_delivery_due(1, now + 1h, now));
  EXPECT_TRUE(is_delivery_due(1, now, now));
}

TEST(ForgeEvents, AnEventFiresOnce) {
  const DecideDelivery decision{.event = ForgeEvent{.subject = {{"acme/api"}, {}, 7}},
                                .run = NewRun{.origin = {.trigger = "fix"}}};
  Delivery first{.message = "the forge was down"};
  decide_delivery(first, decision, std::nullopt);
  EXPECT_EQ(first.decision, DeliveryDecision::fired);
  EXPECT_EQ(first.subject, "acme/api#7");
  EXPECT_EQ(first.trigger, "fix");
  EXPECT_EQ(first.message, "");
  Delivery second;
  decide_delivery(second, decision, Ignored{IgnoreReason::duplicate});
  EXPECT_EQ(second.reason, IgnoreReason::duplicate);
  EXPECT_FALSE(second.trigger);
}

TEST(ForgeEvents, ACommentDoesNotTellItsSubjectsLabels) {
  EXPECT_TRUE(tells_labels({.type = EventType::label}));
  EXPECT_TRUE(tells_labels({.type = EventType::pull_request, .change = SubjectChange::opened}));
  EXPECT_FALSE(tells_labels({.type = EventType::comment}));
}

TEST(ForgeEvents, OnlyARunThatHasNotReadItsEventsWaitsForMore) {
  const std::vector<SubjectRun> open{{{"running"}, RunState::running, true},
                                     {{"retrying"}, RunState::queued, true},
                                     {{"held"}, RunState::held, false},
                                     {{"younger"}, RunState::queued, false}};
  EXPECT_THAT(runs_that_wait(open), ElementsAre(RunId{"held"}, RunId{"younger"}));
}

TEST(ForgeEvents, AnEventJoinsOnlyTheSameWorkUnderTheSameTerms) {
  RunSpec waiting{.flow = "fix", .hosted = HostedRepository{.repository = {"acme/api"}}};
  waiting.about = RunSubject{.labels = {.any = {"fix"}}, .commit = "old"};
  auto wanted = waiting;
  wanted.about = RunSubject{.commit = "new"};
  EXPECT_EQ(joined_spec(waiting, wanted).value().about, wanted.about);
  const auto joins_after = [&](void (*change)(RunSpec&)) {
    auto other = waiting;
    change(other);
    return joined_spec(waiting, other).has_value();
  };
  EXPECT_FALSE(joins_after([](RunSpec& spec) { spec.flow = "review"; }));
  EXPECT_FALSE(joins_after([](RunSpec& spec) { spec.hosted.value().actions.issues = 1; }));
  EXPECT_FALSE(joins_after([](RunSpec& spec) { spec.about.value().for_stranger = true; }));
  EXPECT_FALSE(joins_after([](RunSpec& spec) { spec.about.value().status = "review"; }));
}

TEST(ForgeEvents, StrangersGetThreeRunsEachAndTenInAll) {
  EXPECT_FALSE(over_stranger_limit({2, 9}, {}, {}));
  EXPECT_TRUE(over_stranger_limit({3, 3}, {}, {}));
  EXPECT_TRUE(over_stranger_limit({0, 10}, {}, {}));
}

TEST(ForgeEvents, StrangersGetAFifthOfEachBudget) {
  const Budgets budgets{{Window::daily, {.starts = 25}}, {Window::weekly, {.usd = 10}}};
  const auto fits = [&](std::int64_t starts, double usd) {
    return !over_stranger_limit(
        {.charged = {{Window::daily, {.starts = starts}}, {Window::weekly, {.usd = usd}}}},
        {1, 0.5}, budgets);
  };
  EXPECT_TRUE(fits(4, 1.5));
  EXPECT_FALSE(fits(5, 0));
  EXPECT_FALSE(fits(0, 1.51));
}

TEST(ForgeEvents, AClosingStopsARunButAMergeOnlyOneThatHasNotBegun) {
  const RunSubject pull{.subject = {.kind = SubjectKind::pull_request}};
  EXPECT_EQ(why_unwanted({}, {.fate = PullFate::closed}, true), "the issue was closed");
  EXPECT_EQ(why_unwanted(pull, {.fate = PullFate::merged}, false), "the pull request was merged");
  EXPECT_FALSE(why_unwanted(pull, {.fate = PullFate::merged}, true));
  EXPECT_FALSE(why_unwanted({.was_closed = true}, {.fate = PullFate::closed}, false));
}

TEST(ForgeEvents, ARunIsWantedWhileItsLabelsHold) {
  const RunSubject about{.labels = {.any = {"a", "b"}, .all = {"c"}}};
  EXPECT_FALSE(why_unwanted(about, {.labels = {"B", "C"}}, true));
  EXPECT_TRUE(why_unwanted(about, {.labels = {"c"}}, true));
  EXPECT_TRUE(why_unwanted(about, {.labels = {"a", "b"}}, true));
}

TEST(ForgeEvents, TheEleventhRunOfAnHourWaitsUntilTheFirstIsAnHourOld) {
  std::vector<Instant> admissions(max_runs_an_hour - 1, now);
  EXPECT_FALSE(hourly_limit_hold({"a"}, admissions, now));
  admissions.push_back(now - 20min);
  EXPECT_EQ(hourly_limit_hold({"a"}, admissions, now).value().until, now + 40min);
  EXPECT_FALSE(hourly_limit_hold({"a"}, admissions, now + 40min));
}

TEST(Ticks, OnlyAnUnchangedScheduleKeepsItsCursor) {
  const std::vector<StoredSchedule> stored{
      {"changed", "a", now - 1h}, {"gone", "a", now - 1h}, {"same", "a", now - 1h}};
  const auto changes = sync_schedules(stored, {{"changed", "b"}, {"new", "a"}, {"same", "a"}}, now);
  EXPECT_THAT(changes.removed, ElementsAre("changed", "gone"));
  EXPECT_EQ(changes.added.size(), 2);
  EXPECT_EQ(changes.cursors,
            (std::map<std::string, Instant>{{"changed", now}, {"new", now}, {"same", now - 1h}}));
}

TEST(Ticks, AnOpenFamilyOverlapsUnlessItsNodeIsLost) {
  const std::vector<OpenRoot> family{{{"a"}, RunState::completed, "node"}};
  EXPECT_EQ(overlapping_run(family, {}), RunId{"a"});
  EXPECT_FALSE(overlapping_run(family, {"node"}));
  const std::vector<OpenRoot> queued{{{"b"}, RunState::queued, "node"}};
  EXPECT_EQ(overlapping_run(queued, {"node"}), RunId{"b"});
}

TEST(PublicationSteps, AnOutdatedStepStoresOnlyItsComment) {
  StoredPublication publication{.version = 2, .due_at = now};
  EXPECT_EQ(note_step(publication, {.version = 1, .comment = "7", .finished = true}, now),
            StepOutcome::outdated);
  EXPECT_EQ(publication.comment, "7");
  EXPECT_EQ(publication.due_at, now);
}

TEST(PublicationSteps, FailuresAreCountedUntilAStepSucceeds) {
  StoredPublication publication{.due_at = now};
  EXPECT_EQ(note_step(publication, {.retry_at = now + 1s}, now), StepOutcome::first_failure);
  EXPECT_EQ(note_step(publication, {.retry_at = now + 2s}, now), StepOutcome::later_failure);
  EXPECT_EQ(publication.due_at, now + 2s);
  EXPECT_EQ(note_step(publication, {.shipment = Shipment{}}, now), StepOutcome::stored);
  EXPECT_EQ(publication.failures, 0);
  EXPECT_TRUE(publication.shipment);
  note_step(publication, {.shipment = Shipment{}, .finished = true}, now);
  EXPECT_FALSE(publication.due_at || publication.shipment);
}

TEST(Retention, AClockThatIsAheadAndKeptChangesSpareARun) {
  EXPECT_TRUE(may_prune(now, std::nullopt));
  EXPECT_TRUE(may_prune(now, now - 1h));
  EXPECT_FALSE(may_prune(now, now - 61min));
  EXPECT_FALSE(may_forget(true, KeptWork::spare));
  EXPECT_TRUE(may_forget(true, KeptWork::discard));
}

}  // namespace
}  // namespace troupe::runs
