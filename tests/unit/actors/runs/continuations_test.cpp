#include "actors/runs/continuations.hpp"

#include "actors/runs/commands.hpp"
#include "actors/runs/steering.hpp"
#include "tests/unit/actors/runs/family_fixture.hpp"

namespace troupe::runs {
namespace {

AttemptRecord attempt(int number, RunState state, Reason reason, int turns) {
  return {.number = number,
          .state = state,
          .verdict = Verdict{state, reason},
          .pids = Pids{2, 1},
          .usage = {.turns = turns},
          .ended_at = Instant(std::chrono::seconds(7))};
}

RunRecord record(const std::string& id, RunState state, Changes changes, int turns = 1,
                 Role role = Role::root) {
  return {.id = {id},
          .lineage = {.role = role, .root = {role == Role::root ? id : "root"}},
          .state = state,
          .attempts = {attempt(1, state, Reason::exit, turns)},
          .changes = std::move(changes)};
}

const Changes kept{.state = ChangeState::kept};
const Changes draft{.state = ChangeState::published, .branch = "draft", .draft = true};

EarlierWork work_after(const std::vector<RunHistory>& continued) {
  return work_to_continue(continued, WorkerKind::agent).value();
}

TEST(WorkToContinue, IsThatOfTheLatestRunThatCalledAModel) {
  const auto work = work_after({{record("idle", RunState::failed, kept, 0)},
                                {record("busy", RunState::cancelled, kept)},
                                {record("first", RunState::failed, draft)}});
  EXPECT_EQ(work.files, (AttemptId{{"busy"}, 1}));
  EXPECT_EQ(work.pending.at(0).prefix, "");
  EXPECT_TRUE(work.published.value().is_draft);
}

TEST(WorkToContinue, HasNoFilesOnceTheyHaveArrivedUnlessAsAPatch) {
  const auto work_with = [](const Changes& changes) {
    return work_after({{record("root", RunState::completed, changes)}});
  };
  EXPECT_FALSE(work_with({.state = ChangeState::applied}).files);
  EXPECT_FALSE(work_with(draft).files);
  EXPECT_TRUE(work_with({.state = ChangeState::published}).files);
  EXPECT_TRUE(work_with(kept).pending.empty());
}

TEST(WorkToContinue, HasTheLastMembersFilesAndAStoppedChildsConversation) {
  RunHistory family{.run = record("root", RunState::completed, kept),
                    .members = {record("repair", RunState::completed, kept, 1, Role::repair),
                                record("pass", RunState::completed, kept, 1, Role::pass)}};
  EXPECT_EQ(work_after({family}).files.value().run.text, "repair");
  EXPECT_EQ(work_after({family}).attempt.run.text, "root");
  family.members.push_back(record("child", RunState::timed_out, kept, 1, Role::child));
  EXPECT_EQ(work_after({family}).attempt.run.text, "child");
}

TEST(WorkToContinue, HasHeldActionsUnlessTheyWereCarriedOutByHand) {
  auto blocked = record("root", RunState::completed, draft);
  blocked.loop = LoopRecord{.state = LoopState::blocked};
  EXPECT_EQ(work_after({{blocked}}).pending.at(0).prefix, "action-");
  blocked.changes.draft = false;
  EXPECT_TRUE(work_after({{blocked}}).pending.empty());
}

Assignment second_attempt_after(WorkerKind kind, RunState state, Reason reason) {
  Assignment job{.attempt = {{"root"}, 2}, .first = {{"root"}, 1}, .kind = kind};
  take_over_from_attempts(job, std::vector{attempt(1, state, reason, 1)});
  return job;
}

TEST(AFurtherAttempt, GoesOnForAnAgentButNotForAProgramOrAfterAReboot) {
  using enum RunState;
  EXPECT_TRUE(second_attempt_after(WorkerKind::agent, failed, Reason::provider_error).earlier);
  EXPECT_FALSE(second_attempt_after(WorkerKind::agent, unknown_exit, Reason::reboot).earlier);
  EXPECT_FALSE(second_attempt_after(WorkerKind::plain, failed, Reason::exit).earlier);
  EXPECT_TRUE(second_attempt_after(WorkerKind::plain, completed, Reason::exit).earlier);
  EXPECT_TRUE(
      second_attempt_after(WorkerKind::agent, failed, Reason::conversation_unusable).starts_afresh);
  EXPECT_EQ(second_attempt_after(WorkerKind::agent, failed, Reason::steered).time_used,
            std::chrono::seconds(7));
}

TEST(AContinuation, HasTheFirstLimitsHoweverTheyWereRaisedBetween) {
  const NewRun first{.id = {"root"},
                     .origin = {Source::forge},
                     .spec = {.model = ModelRef{"p", "m"}, .max_cost_usd = 2},
                     .kind = WorkerKind::agent};
  const auto ended = record("root", RunState::failed, kept);
  const auto second = continuation_of(first, ended, {}, limits_for(first.spec, {.usd = 9}));
  EXPECT_EQ(second.continues, first.id);
  EXPECT_EQ(second.charge.usd, 9);
  EXPECT_EQ(second.charge.starts, 1);
  EXPECT_EQ(limits_for(second.spec, {}).usd, 2);
}

TEST(TheRunThatACommentContinues, IsTheOneThatAsksAndElseTheLastWithWork) {
  std::vector latest{record("review", RunState::completed, {.state = ChangeState::none}),
                     record("capped", RunState::failed, draft),
                     record("asking", RunState::completed, kept)};
  EXPECT_EQ(continuable_among(latest).value().id.text, "capped");
  latest.back().awaits_answer = true;
  EXPECT_EQ(continuable_among(latest).value().id.text, "asking");
  EXPECT_FALSE(continuable_among(std::vector{record("busy", RunState::running, {})}));
}

using Steering = FamilyFixture;

TEST_F(Steering, AMessageThatCameTooLateBringsAnAttemptThatIsNoTry) {
  start();
  EXPECT_EQ(add_message(step(), {"root"}, "words"), 1);
  finish("root", RunState::completed);
  EXPECT_EQ(root().state, RunState::queued);
  EXPECT_EQ(root().max_attempts, 2);
  work("root", RunState::completed, {.messages_given = 1});
  EXPECT_EQ(root().state, RunState::completed);
  EXPECT_FALSE(listener_for(step(), {"root"}));
}

TEST_F(Steering, AMessageForARootGoesToItsChildButNotToAReview) {
  auto& member = open_with("member", Role::child);
  EXPECT_EQ(listener_for(step(), {"root"}), member.id);
  member.role = Role::pass;
  EXPECT_FALSE(listener_for(step(), {"root"}));
}

TEST_F(Steering, AQuestionKeepsTheChangesAndStartsNothingUntilItIsCancelled) {
  root().reserved_usd = 1;
  work("root", RunState::completed,
       {.verdict = {.reason = Reason::question},
        .layer = ChangeIntent::apply,
        .has_outbox = true,
        .wants_check = true});
  EXPECT_TRUE(root().awaits_answer);
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
  EXPECT_EQ(root().reserved_usd, 0);
  EXPECT_FALSE(root().follow_up || update.is_open());
  EXPECT_TRUE(cancel(step(), {"root"}));
  EXPECT_EQ(root().state, RunState::cancelled);
  EXPECT_FALSE(root().awaits_answer);
}

}  // namespace
}  // namespace troupe::runs
