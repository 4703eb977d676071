// What follows from a verdict, and what a person can do to a family.

#include "actors/runs/changes.hpp"
#include "actors/runs/commands.hpp"
#include "actors/runs/follow_ups.hpp"
#include "tests/unit/actors/runs/family_fixture.hpp"

namespace troupe::runs {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Endings = FamilyFixture;

TEST_F(Endings, ALoneRootThatCompletesHasItsChangesApplied) {
  work("root", RunState::completed, {.layer = ChangeIntent::apply});
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
  EXPECT_TRUE(effects.succeeded);
  EXPECT_FALSE(update.family.progress);
}

TEST_F(Endings, ARunWithoutALayerHasNoChangesUnlessItIsHosted) {
  work("root", RunState::failed);
  EXPECT_FALSE(root().change_intent);
  root().is_hosted = true;
  ASSERT_TRUE(retry_by_hand(step(), {"root"}, ChangeState::none, false));
  work("root", RunState::failed);
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
  EXPECT_TRUE(effects.announces);
}

TEST_F(Endings, AnOutboxKeepsTheFamilyOpenUntilItIsRead) {
  root().cost_cap = 2;
  work("root", RunState::completed, {.layer = ChangeIntent::apply, .has_outbox = true});
  EXPECT_EQ(root().follow_up, FollowUp::outbox);
  EXPECT_EQ(root().reserved_usd, 2);
  EXPECT_FALSE(root().change_intent);
  note_outbox(step(), {.parent = {"root"}});
  EXPECT_FALSE(update.is_open());
  EXPECT_EQ(root().reserved_usd, 0);
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
}

TEST_F(Endings, AnOutboxQueuesItsChildrenOnce) {
  work("root", RunState::completed, {.has_outbox = true});
  const NoteOutbox note{.parent = {"root"}, .children = {{.id = {"child"}}}};
  note_outbox(step(), note);
  EXPECT_THAT(effects.new_members, SizeIs(1));
  EXPECT_TRUE(update.is_open());
  note_outbox(step(), note);
  EXPECT_THAT(effects.new_members, IsEmpty());
}

TEST_F(Endings, ARootThatWasCancelledTooLateStartsNoChild) {
  start();
  ASSERT_TRUE(cancel(step(), {"root"}));
  finish("root", RunState::completed, {.has_outbox = true});
  note_outbox(step(), {.parent = {"root"}, .children = {{.id = {"child"}}}});
  EXPECT_THAT(effects.new_members, IsEmpty());
  EXPECT_EQ(progress().loop.value().message, "it was cancelled");
}

TEST_F(Endings, TheRootsChangesAreInTheLayerOfItsLastChild) {
  open_with("child", Role::child);
  work("child", RunState::completed, {.layer = ChangeIntent::apply});
  EXPECT_EQ(root().layer, (AttemptId{{"child"}, 1}));
  EXPECT_EQ(progress().base, root().layer);
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
}

TEST_F(Endings, AChildThatFailsHoldsTheFamilysChangesBack) {
  update.notify_on.blocked = true;
  open_with("child", Role::child);
  work("child", RunState::failed, {.layer = ChangeIntent::keep});
  EXPECT_EQ(effects.loop_outcome, LoopState::incomplete);
  EXPECT_EQ(effects.notifications.at(0).message, "the child run child ended as failed");
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
  EXPECT_EQ(run("child").change_intent, ChangeIntent::keep);
  EXPECT_FALSE(effects.succeeded);
}

TEST_F(Endings, FilesThatARebootMayHaveTornHaltTheFamily) {
  open_with("child", Role::child);
  work("child", RunState::completed, {.may_be_torn = true});
  EXPECT_THAT(progress().loop.value().message, HasSubstr("the machine restarted"));
}

TEST_F(Endings, APassNeitherChainsNorChangesTheFamilysWork) {
  open_with("pass", Role::pass);
  progress().has_declared = true;
  work("pass", RunState::completed, {.layer = ChangeIntent::apply, .has_outbox = true});
  EXPECT_FALSE(run("pass").follow_up);
  EXPECT_EQ(root().layer.value().run.text, "root");
  EXPECT_EQ(root().follow_up, FollowUp::loop);
}

class LoopSteps : public FamilyFixture {
 protected:
  LoopSteps() {
    update.family.progress = {.has_declared = true};
    work("root", RunState::completed, {.layer = ChangeIntent::apply});
  }
};

TEST_F(LoopSteps, AStepThatFollowsAnotherRunIsIgnored) {
  advance_loop(step(), {.root = {"root"}, .after = RunId{"old"}});
  EXPECT_EQ(root().follow_up, FollowUp::loop);
  advance_loop(step(), {.root = {"root"}, .loop = {.awaited = RunId{"pass"}}, .next = NewRun{}});
  EXPECT_THAT(effects.new_members, SizeIs(1));
  EXPECT_EQ(progress().loop.value().awaited, RunId{"pass"});
}

TEST_F(LoopSteps, FindingsLetTheChangesThrough) {
  advance_loop(step(), {.root = {"root"}, .loop = {.state = LoopState::findings}});
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
}

TEST_F(LoopSteps, ABlockKeepsTheChangesAndNamesItsBlockers) {
  update.notify_on.blocked = true;
  const LoopRecord blocked{.state = LoopState::blocked, .outcomes = {{.blockers = {"a", "b"}}}};
  advance_loop(step(), {.root = {"root"}, .loop = blocked});
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
  EXPECT_EQ(effects.notifications.at(0).message, "a; b");
}

TEST_F(LoopSteps, AFollowUpThatIsSetAsideEndsTheFamily) {
  set_aside(step(), {{"root"}, FollowUp::outbox, "bug"});
  EXPECT_TRUE(update.is_open());
  set_aside(step(), {{"root"}, FollowUp::loop, "bug"});
  EXPECT_EQ(progress().loop.value().message, "internal-error: bug");
}

using Commands = FamilyFixture;

TEST_F(Commands, CancellingARootTakesItsFamilyWithIt) {
  open_with("first", Role::child);
  add("second", Role::child);
  start("first");
  ASSERT_TRUE(cancel(step(), {"root"}));
  EXPECT_TRUE(run("first").cancel_requested);
  EXPECT_EQ(run("second").state, RunState::cancelled);
  EXPECT_TRUE(update.is_open());
  finish("first", RunState::cancelled);
  EXPECT_EQ(progress().loop.value().message, "it was cancelled");
  EXPECT_EQ(root().state, RunState::completed);
}

TEST_F(Commands, CancellingTwiceIsHarmlessButAnotherEndIsAConflict) {
  ASSERT_TRUE(cancel(step(), {"root"}));
  EXPECT_TRUE(cancel(step(), {"root"}));
  EXPECT_THAT(journal(), IsEmpty());
  root().state = RunState::failed;
  EXPECT_EQ(cancel(step(), {"root"}).error().fault, Fault::conflict);
}

TEST_F(Commands, ARetryByHandStartsANewRound) {
  root().counts_as_start = true;
  work("root", RunState::failed, {.layer = ChangeIntent::keep});
  ASSERT_TRUE(retry_by_hand(step(), {"root"}, ChangeState::kept, true));
  EXPECT_EQ(root().earlier_attempts, 1);
  EXPECT_TRUE(root().on_demand);
  EXPECT_FALSE(root().layer);
  EXPECT_FALSE(effects.changes.at({"root"}));
  start();
  EXPECT_FALSE(effects.books_start);
}

TEST_F(Commands, ARetryByHandSaysWhyItIsRefused) {
  const auto refusal = [&](const char* id, ChangeState changes) {
    return retry_by_hand(step(), {id}, changes, false).error().message;
  };
  EXPECT_THAT(refusal("root", ChangeState::none), HasSubstr("is queued"));
  work("root", RunState::failed);
  EXPECT_THAT(refusal("root", ChangeState::pending), HasSubstr("still being dealt with"));
  EXPECT_THAT(refusal("root", ChangeState::applied), HasSubstr("troupe undo"));
  add("child", Role::child).state = RunState::failed;
  EXPECT_THAT(refusal("child", ChangeState::none), HasSubstr("belongs to the family"));
}

class KeptChanges : public FamilyFixture {
 protected:
  KeptChanges() { work("root", RunState::failed, {.layer = ChangeIntent::keep}); }

  Result<Done> move(ChangeIntent intent, bool on_demand = false) {
    return move_changes(step(), record, {.intent = intent, .on_demand = on_demand});
  }

  RunRecord record{
      .id = {"root"}, .state = RunState::failed, .changes = {.state = ChangeState::kept}};
};

TEST_F(KeptChanges, OnlyTheResultOfThePresentIntentCounts) {
  Unsettled settled{{"root"}, {{"root"}, 1}, ChangeIntent::apply};
  note_settled(step(), {settled, {.state = ChangeState::applied}});
  EXPECT_TRUE(root().change_intent);
  settled.intent = ChangeIntent::keep;
  note_settled(step(), {settled, {.state = ChangeState::kept}});
  EXPECT_FALSE(root().change_intent);
  EXPECT_EQ(effects.changes.at({"root"}).value().state, ChangeState::kept);
}

TEST_F(KeptChanges, CanBeAppliedButNotUndone) {
  EXPECT_THAT(move(ChangeIntent::undo).error().message, HasSubstr("nothing to undo"));
  ASSERT_TRUE(move(ChangeIntent::apply));
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
}

TEST_F(KeptChanges, StayWhileTheFamilyIsOpenOrIfTheRunWasSkipped) {
  record.state = RunState::skipped;
  EXPECT_THAT(move(ChangeIntent::apply).error().message, HasSubstr("was skipped"));
  update.family.progress = {.is_open = true};
  EXPECT_THAT(move(ChangeIntent::apply).error().message, HasSubstr("still at work"));
}

TEST_F(KeptChanges, AnOnDemandNodePublishesThemUnlessTheRunHasASubject) {
  record.hosted.emplace();
  ASSERT_TRUE(move(ChangeIntent::apply, true));
  EXPECT_EQ(effects.by_hand, true);
  EXPECT_TRUE(root().on_demand);
  record.about.emplace();
  EXPECT_FALSE(move(ChangeIntent::apply, true));
}

}  // namespace
}  // namespace troupe::runs
