#include "actors/runs/execs.hpp"

#include <gtest/gtest.h>

namespace troupe::runs {
namespace {

using namespace std::literals;

class ExecLife : public testing::Test {
 protected:
  // Returns whether the rule changed the exec.
  template <class Rule, class... Args>
  bool apply(Rule rule, const Args&... args) {
    update.journal.clear();
    rule(update, args...);
    return !update.journal.empty();
  }

  bool decide(ExecDecision decision) {
    return apply(decide_exec, ExecRuling{decision, "ann"}, "boot"s);
  }

  ExecUpdate update = ask_exec({"key"}, {.id = "x", .timeout = 5s}, "bob", "ls", Instant(1h));
  const ExecOutcome& outcome = update.receipt.outcome;
};

TEST_F(ExecLife, OnlyTheFirstDecisionCountsAndTheTimeoutStartsWithIt) {
  update.now += 1min;
  EXPECT_TRUE(decide(ExecDecision::allow_once));
  EXPECT_EQ(update.receipt.deadline, update.now + 5s);
  EXPECT_EQ(update.receipt.boot_id, "boot");
  EXPECT_FALSE(decide(ExecDecision::deny));
  EXPECT_EQ(outcome.state, ExecState::running);
}

TEST_F(ExecLife, ADenialEndsIt) {
  decide(ExecDecision::deny);
  EXPECT_EQ(outcome.message, "denied by ann");
  EXPECT_FALSE(apply(finish_exec, ExecOutcome{ExecState::completed}));
}

TEST_F(ExecLife, ItExpiresWhenNobodyDecidesInTime) {
  EXPECT_FALSE(apply(expire_exec));
  update.now += approval_timeout;
  EXPECT_TRUE(apply(expire_exec));
  EXPECT_EQ(outcome.state, ExecState::denied);
}

TEST_F(ExecLife, ACancelEndsOneThatWaits) {
  apply(cancel_exec, "bob"s);
  EXPECT_EQ(outcome.state, ExecState::cancelled);
}

TEST_F(ExecLife, ACancelIsNotedOnceForOneThatRuns) {
  decide(ExecDecision::allow);
  EXPECT_TRUE(apply(cancel_exec, "bob"s));
  EXPECT_FALSE(apply(cancel_exec, "ann"s));
  EXPECT_EQ(outcome.state, ExecState::running);
}

TEST_F(ExecLife, WithItsNodeLostItIsUnknownOnlyIfItBegan) {
  auto waiting = update;
  lose_exec(waiting);
  EXPECT_EQ(waiting.receipt.outcome.state, ExecState::denied);
  decide(ExecDecision::allow);
  lose_exec(update);
  EXPECT_EQ(outcome.state, ExecState::unknown_exit);
  EXPECT_TRUE(outcome.output_lost);
}

TEST(ExecRequests, ARepetitionMayNameTheRunByAPrefix) {
  const ExecRequest stored{.argv = {"ls"}, .attempt = AttemptId{{"abc"}, 1}};
  auto again = stored;
  again.attempt = {{"ab"}, 1};
  EXPECT_TRUE(check_repetition(again, stored));
  again.argv = {"rm"};
  EXPECT_EQ(check_repetition(again, stored).error().fault, Fault::request_conflict);
}

TEST(ExecRequests, OnlyTheAttemptThatRunsHereCanBeEntered) {
  RunRecord run{.id = {"abc"}, .attempts = {{.number = 1}, {.number = 2, .node = "here"}}};
  EXPECT_EQ(running_attempt(run, 2, "here").value().run.text, "abc");
  EXPECT_EQ(running_attempt(run, 1, "here").error().fault, Fault::stale_generation);
  EXPECT_EQ(running_attempt(run, 3, "here").error().fault, Fault::generation_conflict);
  EXPECT_EQ(running_attempt(run, 2, "other").error().fault, Fault::not_running);
  run.attempts.back().state = RunState::failed;
  EXPECT_EQ(running_attempt(run, 2, "here").error().fault, Fault::not_running);
}

TEST(ExecRequests, OnlySoManyAreOpenAtOnce) {
  EXPECT_TRUE(check_room_for_exec(max_open_execs - 1));
  EXPECT_FALSE(check_room_for_exec(max_open_execs));
}

}  // namespace
}  // namespace troupe::runs
