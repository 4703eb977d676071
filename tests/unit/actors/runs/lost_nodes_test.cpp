#include "actors/runs/lost_nodes.hpp"

#include "actors/runs/commands.hpp"
#include "actors/runs/leases.hpp"
#include "actors/runs/publications.hpp"
#include "tests/unit/actors/runs/family_fixture.hpp"

namespace troupe::runs {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LostWork : public FamilyFixture {
 protected:
  LostWork() {
    update.node = "here";
    root().cost_cap = 2;
  }

  void start_and_lose(const std::string& id, std::optional<Instant> retry_at = std::nullopt) {
    const auto attempt = start(id);
    lose_attempt(step(), {attempt, retry_at}, {"here"});
  }

  StoredAttempt& first_attempt(const std::string& id = "root") { return run(id).attempts.at(0); }
};

TEST_F(LostWork, AnAttemptWhoseNodeIsBackIsNotLost) {
  lose_attempt(step(), {start()}, {"elsewhere"});
  EXPECT_EQ(root().state, RunState::running);
}

TEST_F(LostWork, ALostAttemptKeepsTheReservationAndBooksNothing) {
  const auto attempt = start();
  note_progress(step(), {attempt, {.turns = 1, .input_tokens = 9, .cost_usd = 0.5}});
  lose_attempt(step(), {attempt}, {"here"});
  EXPECT_EQ(root().state, RunState::unknown_exit);
  EXPECT_EQ(root().verdict.value().reason, Reason::node_lost);
  EXPECT_EQ(root().reserved_usd, 0);
  EXPECT_EQ(first_attempt().kept_usd, 2);
  EXPECT_THAT(effects.usage, IsEmpty());
  lose_attempt(step(), {attempt}, {"here"});
  EXPECT_THAT(journal(), IsEmpty());
}

TEST_F(LostWork, TheRetryOfALostAttemptReservesAgain) {
  start_and_lose("root", now);
  EXPECT_EQ(root().reserved_usd, 0);
  start();
  EXPECT_EQ(root().reserved_usd, 2);
}

TEST_F(LostWork, ANodeThatComesBackReopensItsAttempt) {
  root().is_hosted = true;
  start_and_lose("root");
  take_back(step(), {});
  EXPECT_EQ(root().state, RunState::running);
  EXPECT_EQ(root().reserved_usd, 2);
  EXPECT_FALSE(root().change_intent);
  EXPECT_FALSE(first_attempt().loss);
  finish("root", RunState::completed);
  EXPECT_EQ(root().state, RunState::completed);
}

TEST_F(LostWork, ARetryThatHasNotBegunGivesWayToTheNodeThatIsBack) {
  start_and_lose("root", now + 1min);
  take_back(step(), {});
  EXPECT_EQ(root().state, RunState::running);
  EXPECT_EQ(root().last_attempt, 1);
}

TEST_F(LostWork, OfASupersededAttemptOnlyTheUsageCounts) {
  start_and_lose("root", now);
  start();
  take_back(step(), {});
  EXPECT_EQ(first_attempt().loss, LossState::superseded);
  finish_attempt(
      step(), {.attempt = {{"root"}, 1}, .verdict = {RunState::completed}, .usage = {.turns = 4}});
  EXPECT_EQ(effects.usage.at(0).usage.turns, 4);
  EXPECT_EQ(first_attempt().kept_usd, 0);
  EXPECT_EQ(first_attempt().state, RunState::unknown_exit);
  EXPECT_EQ(root().state, RunState::running);
}

TEST_F(LostWork, ARetryByHandSupersedesTheLostAttempt) {
  start_and_lose("root");
  ASSERT_TRUE(retry_by_hand(step(), {"root"}, ChangeState::none, false));
  take_back(step(), {});
  EXPECT_EQ(first_attempt().loss, LossState::superseded);
}

TEST_F(LostWork, ACancelSupersedesTheLostAttempt) {
  start_and_lose("root");
  ASSERT_TRUE(cancel(step(), {"root"}));
  EXPECT_EQ(first_attempt().loss, LossState::superseded);
}

TEST_F(LostWork, ALaterRunOnTheIssueSupersedesTheLostAttempt) {
  start_and_lose("root");
  take_back(step(), {.later_run_began = true});
  EXPECT_EQ(first_attempt().loss, LossState::superseded);
}

TEST_F(LostWork, AFamilyWaitsForTheNodeOfItsLostMember) {
  open_with("child", Role::child);
  start_and_lose("child");
  EXPECT_TRUE(update.is_open());
  EXPECT_EQ(root().reserved_usd, 0);
  take_back(step(), {});
  EXPECT_EQ(run("child").state, RunState::running);
  EXPECT_EQ(root().reserved_usd, 2);
}

TEST_F(LostWork, AFamilyThatWaitsForItsNodeEndsWhenItsIssueMovesOn) {
  open_with("child", Role::child);
  start_and_lose("child");
  take_back(step(), {.later_run_began = true});
  EXPECT_THAT(progress().loop.value().message, HasSubstr("a later run on its issue"));
  EXPECT_EQ(first_attempt("child").loss, LossState::superseded);
}

TEST_F(LostWork, OutdatedChangesArePublishedOnlyIfAPersonAskedForThat) {
  work("root", RunState::completed, {.layer = ChangeIntent::apply});
  take_back(step(), {.later_run_began = true, .applied_by_hand = true});
  EXPECT_EQ(root().change_intent, ChangeIntent::apply);
  take_back(step(), {.later_run_began = true});
  EXPECT_EQ(root().change_intent, ChangeIntent::keep);
}

TEST_F(LostWork, OnlyChangesThatAreToBeKeptAreSettledWithoutTheirNode) {
  work("root", RunState::completed, {.layer = ChangeIntent::apply});
  keep_stranded_changes(step(), {"here"});
  EXPECT_TRUE(root().change_intent);
  root().change_intent = ChangeIntent::keep;
  keep_stranded_changes(step(), {"here"});
  EXPECT_EQ(effects.changes.at({"root"}).value().message, "they are on here, which is lost");
}

TEST_F(LostWork, AReplacedNodeEndsItsFamiliesAndSaysThatTheirFilesAreLost) {
  open_with("child", Role::child);
  write_off(step());
  EXPECT_EQ(run("child").state, RunState::cancelled);
  EXPECT_THAT(effects.changes.at({"root"}).value().message, HasSubstr("here was replaced"));
}

TEST_F(LostWork, AForgeIsToldOfFilesThatWereLost) {
  root().is_hosted = true;
  work("root", RunState::completed);
  write_off(step());
  EXPECT_EQ(effects.shipment.value().changes.state, ChangeState::kept);
  EXPECT_TRUE(root().change_intent);
}

TEST_F(LostWork, APublicationGoesToTheNodeThatHasTheChanges) {
  root().is_hosted = true;
  work("root", RunState::completed, {.layer = ChangeIntent::apply});
  EXPECT_FALSE(passes_to_home_node(root(), "here", {}));
  EXPECT_FALSE(stranded_shipment(root(), "here"));
  EXPECT_TRUE(passes_to_home_node(root(), "other", {"here"}));
  root().change_intent = ChangeIntent::keep;
  EXPECT_FALSE(passes_to_home_node(root(), "other", {"here"}));
  EXPECT_EQ(stranded_shipment(root(), "other").value().changes.state, ChangeState::kept);
}

NodeLease lease(const std::string& name, Duration left, Duration steady_for = 1h) {
  return {.name = name,
          .identity = "folder of " + name,
          .length = 30s,
          .left = left,
          .steady_for = steady_for};
}

TEST(Leases, ARenewalInTimeDoesNothingElse) {
  const auto renewal = plan_renewal({{lease("a", 5s)}}, "a", "folder of a", "").value();
  EXPECT_FALSE(renewal.joins || renewal.replaces_a_node || renewal.updates_placements);
  EXPECT_TRUE(plan_renewal({{lease("a", 5s)}}, "a", "folder of a", "gpu")->updates_placements);
}

TEST(Leases, ANameIsTakenOverOnlyOnceItsLeaseIsOver) {
  EXPECT_EQ(plan_renewal({{lease("a", 1s)}}, "a", "new", "").error().fault, Fault::conflict);
  EXPECT_TRUE(plan_renewal({{lease("a", -1s)}}, "a", "new", "").value().replaces_a_node);
}

TEST(Leases, AStateFolderIsRenamedOnlyOnceItsLeaseIsOver) {
  EXPECT_FALSE(plan_renewal({{lease("a", 1s)}}, "b", "folder of a", ""));
  EXPECT_THAT(plan_renewal({{lease("a", -1s)}}, "b", "folder of a", "").value().former_names,
              ElementsAre("a"));
}

TEST(Leases, OnlyANodeThatHasBeenSteadyGivesAnotherUp) {
  EXPECT_THAT(nodes_to_give_up({{lease("a", 30s, 29s), lease("b", -1s)}}, "a"), IsEmpty());
  EXPECT_THAT(nodes_to_give_up({{lease("a", 30s, 30s), lease("b", -1s), lease("c", 1s)}}, "a"),
              ElementsAre("b"));
}

}  // namespace
}  // namespace troupe::runs
