// One run from the queue to its end: holds, claims, verdicts, retries and reservations.

#include "actors/runs/commands.hpp"
#include "actors/runs/notifications.hpp"
#include "actors/runs/transitions.hpp"
#include "tests/unit/actors/runs/family_fixture.hpp"

namespace troupe::runs {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::IsEmpty;

using Queue = FamilyFixture;

TEST_F(Queue, AClaimOpensAnAttemptAndTakesTheRunsCharge) {
  root().counts_as_start = true;
  root().cost_cap = 2;
  now += 3s;
  start();
  EXPECT_EQ(root().state, RunState::running);
  EXPECT_EQ(root().attempts.at(0).boot_id, "boot");
  EXPECT_EQ(root().reserved_usd, 2);
  EXPECT_TRUE(effects.books_start);
  EXPECT_EQ(effects.queue_wait, 3s);
  EXPECT_THROW(start(), IllegalTransition);
}

TEST_F(Queue, AHoldKeepsItsEndAndAReleaseRestoresTheRunsPlace) {
  root().is_hosted = true;
  hold(step(), {{"root"}, "no money", Reason::over_budget, now + 1h});
  EXPECT_EQ(root().verdict.value().message, "no money");
  EXPECT_EQ(root().ready_at, now + 1h);
  EXPECT_TRUE(effects.announces);
  release(step(), {"root"});
  EXPECT_EQ(root().state, RunState::queued);
  EXPECT_EQ(root().ready_at, root().created_at);
}

TEST_F(Queue, InAClusterAHoldAboutOneMachineStays) {
  update.node = "here";
  for (const auto& [reason, after] : {std::pair(Reason::low_disk, RunState::held),
                                      std::pair(Reason::over_budget, RunState::queued)}) {
    hold(step(), {.run = {"root"}, .reason = reason});
    release(step(), {"root"});
    EXPECT_EQ(root().state, after);
  }
}

TEST_F(Queue, NeitherARetryNorAMemberIsHeld) {
  work("root", RunState::failed, {.retry_at = now});
  hold(step(), {{"root"}});
  EXPECT_EQ(root().state, RunState::queued);
  add("child", Role::child);
  hold(step(), {{"child"}});
  EXPECT_EQ(run("child").state, RunState::queued);
}

TEST_F(Queue, AHeldRunKeepsItsPlaceAndOnlyALostAttemptsRetryIsChargedAgain) {
  const auto retry = [&](const char* id, Reason reason, Duration delay) {
    return QueuedRun{.id = {id},
                     .charge = {1, 5},
                     .retrying = true,
                     .last_attempt_reason = reason,
                     .ready_at = now + delay};
  };
  const auto order = in_queue_order({retry("lost", Reason::node_lost, 2s),
                                     retry("failed", Reason::exit, 1s),
                                     {.id = {"held"},
                                      .state = RunState::held,
                                      .reason = Reason::over_budget,
                                      .ready_at = now + 1h,
                                      .created_at = now}});
  EXPECT_EQ(order.at(0).hold.value().until, now + 1h);
  EXPECT_EQ(order.at(1).retry_at, now + 1s);
  EXPECT_EQ(order.at(1).charge.usd, 0);
  EXPECT_EQ(order.at(2).charge.usd, 5);
  EXPECT_EQ(order.at(2).charge.starts, 0);
}

TEST_F(Queue, TheDispatchLimitRefusesTheRunThatWouldPassIt) {
  EXPECT_TRUE(check_dispatch_limit(1, 2));
  EXPECT_EQ(check_dispatch_limit(2, 2).error().fault, Fault::conflict);
}

using Attempts = FamilyFixture;

TEST_F(Attempts, OnlyTheFirstVerdictCounts) {
  work("root", RunState::failed, {.pids = Pids{1, 2}});
  EXPECT_THAT(journal(),
              ElementsAre(EventKind::started, EventKind::attempt_ended, EventKind::ended));
  finish("root", RunState::completed);
  EXPECT_EQ(root().state, RunState::failed);
  EXPECT_THAT(journal(), IsEmpty());
}

TEST_F(Attempts, AStartAndAWaitAreEachJournalledOnce) {
  const auto attempt = start();
  note_started(step(), {attempt, {1, 2}});
  note_started(update, {attempt, {1, 2}, true});
  for (const char* waiting : {"429", "503", "", ""}) {
    note_progress(update, {attempt, {}, waiting});
  }
  EXPECT_THAT(journal(), ElementsAre(EventKind::started, EventKind::adopted,
                                     EventKind::provider_waiting, EventKind::provider_answered));
}

TEST_F(Attempts, ARetryKeepsWhatIsLeftOfTheReservation) {
  root().counts_as_start = true;
  root().cost_cap = 2;
  work("root", RunState::failed, {.retry_at = now + 1min, .usage = {.turns = 1, .cost_usd = 0.5}});
  EXPECT_TRUE(root().retrying);
  EXPECT_EQ(root().ready_at, now + 1min);
  start();
  EXPECT_FALSE(effects.books_start);
  EXPECT_EQ(root().reserved_usd, 1.5);
  finish("root", RunState::completed);
  EXPECT_EQ(root().reserved_usd, 0);
}

TEST_F(Attempts, AVoidAttemptDoesNotCountAndKeepsTheStart) {
  root().counts_as_start = true;
  work("root", RunState::refused, {.retry_at = now, .is_void = true});
  EXPECT_EQ(root().earlier_attempts, 1);
  EXPECT_FALSE(effects.returns_start);
}

TEST_F(Attempts, ARefusalGivesTheStartBack) {
  root().counts_as_start = true;
  work("root", RunState::refused);
  EXPECT_TRUE(effects.returns_start);
}

TEST_F(Attempts, StoredUsageOutlivesALostMeter) {
  note_progress(step(), {start(), {.turns = 2, .input_tokens = 70}});
  finish("root", RunState::unknown_exit);
  EXPECT_EQ(effects.usage.at(0).usage.input_tokens, 70);
  EXPECT_TRUE(root().attempts.at(0).usage.estimated);
}

TEST_F(Attempts, ACancelThatCameTooLateStopsTheRetry) {
  start();
  ASSERT_TRUE(cancel(step(), {"root"}));
  EXPECT_EQ(root().state, RunState::running);
  finish("root", RunState::failed, {.retry_at = now});
  EXPECT_EQ(root().state, RunState::cancelled);
}

TEST_F(Attempts, ARunThatWaitsForAPersonIsCancelledAtOnce) {
  await_person(step(), start());
  EXPECT_EQ(root().state, RunState::manual_required);
  ASSERT_TRUE(cancel(step(), {"root"}));
  EXPECT_EQ(root().attempts.at(0).state, RunState::cancelled);
  EXPECT_EQ(root().state, RunState::cancelled);
}

TEST_F(Attempts, ACancelledRunDoesNotBeginToWaitForAPerson) {
  const auto attempt = start();
  root().cancel_requested = true;
  await_person(step(), attempt);
  EXPECT_EQ(root().state, RunState::cancelled);
}

TEST_F(Attempts, AMemberHasItsOwnTurnsAndItsFamilysTokens) {
  Assignment job{.attempt = {{"child"}, 3}, .tries = 2};
  const std::vector<AttemptRecord> earlier{{.number = 1, .usage = {.turns = 10}},
                                           {.number = 2, .usage = {.turns = 3}}};
  count_earlier_use(job, earlier, Usage{.turns = 99, .input_tokens = 500});
  EXPECT_TRUE(job.spent);
  EXPECT_EQ(job.used.turns, 3);
  EXPECT_EQ(job.used.input_tokens, 500);
}

using Skips = FamilyFixture;

TEST_F(Skips, ASkippedRunCostsNothingAndNothingFollowsIt) {
  root().source = Source::dispatch;
  root().counts_as_start = true;
  root().cost_cap = 2;
  update.family.progress = {.has_declared = true};
  update.notify_on.ends = {RunState::skipped, RunState::failed};
  work("root", RunState::skipped, {.layer = ChangeIntent::apply, .has_outbox = true});
  EXPECT_TRUE(effects.returns_start);
  EXPECT_TRUE(effects.returns_dispatch);
  EXPECT_EQ(root().reserved_usd, 0);
  EXPECT_FALSE(root().follow_up);
  EXPECT_FALSE(update.is_open());
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
  EXPECT_THAT(effects.notifications, IsEmpty());
  EXPECT_FALSE(effects.succeeded);
  EXPECT_TRUE(retry_by_hand(step(), {"root"}, ChangeState::none, false));
}

TEST_F(Skips, ARunThatHasCalledAModelKeepsItsStart) {
  root().counts_as_start = true;
  root().has_called_a_model = true;
  work("root", RunState::skipped);
  EXPECT_FALSE(effects.returns_start);
}

using Notifications = FamilyFixture;

TEST_F(Notifications, OnlyAnEndThatTheConfigNamesIsNotified) {
  update.notify_on.ends = {RunState::failed};
  work("root", RunState::failed, {.retry_at = now});
  EXPECT_THAT(effects.notifications, IsEmpty());
  work("root", RunState::failed, {.verdict = {.reason = Reason::exit}});
  EXPECT_EQ(effects.notifications.at(0).reason, "exit");
  notify_of_end(step(), {"root"}, {RunState::timed_out});
  EXPECT_THAT(effects.notifications, IsEmpty());
}

TEST_F(Notifications, AnUnknownCostIsNotZero) {
  EXPECT_EQ(notified_cost({}), 0.0);
  EXPECT_EQ(notified_cost({.turns = 1}), std::nullopt);
}

TEST_F(Notifications, TheSameTroubleIsJournalledOnce) {
  NoteNotification note{.tried = {.run = {"gone"}}, .message = "503", .retry_at = now};
  EXPECT_EQ(journal_entry_for(note, "", true).value().run, RunId{"gone"});
  EXPECT_FALSE(journal_entry_for(note, "503", true));
  note.retry_at.reset();
  EXPECT_EQ(journal_entry_for(note, "503", false).value().message, "run gone: 503");
}

}  // namespace
}  // namespace troupe::runs
