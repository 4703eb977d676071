#include <gmock/gmock.h>

#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum ChangeIntent;
using testing::ElementsAre;

class Publishing : public NodeFixture {
 protected:
  Publishing() { start_node(); }

  RunId submit_here(int attempts = 1) {
    return submit({.folder = root, .driver = "generic-shell", .attempts = attempts});
  }

  void end(const RunId& run, int code) {
    runtime.workers.at({run, 1}).evidence.layered = true;
    runtime.end({run, 1}, {.exit_code = code});
    scheduler.run();
  }

  void let_settle(const Result<Changes>& outcome) {
    for (const auto& then : std::exchange(runtime.settling, {})) {
      then(outcome);
    }
    scheduler.run();
  }

  ChangeState changes_of(const RunId& run) { return history(run).run.changes.state; }

  const Changes applied{.state = ChangeState::applied, .files = {"a"}};
  const Changes kept{.state = ChangeState::kept, .files = {"a"}};
};

TEST_F(Publishing, AFolderIsHeldUntilItsChangesHaveArrived) {
  const auto first = submit_here();
  const auto second = submit_here();
  end(first, 0);
  EXPECT_EQ(changes_of(first), ChangeState::pending);
  EXPECT_EQ(history(second).run.state, RunState::queued);
  let_settle(applied);
  EXPECT_THAT(history(first).run.changes.files, ElementsAre("a"));
  EXPECT_EQ(history(second).run.state, RunState::running);
}

TEST_F(Publishing, OnlyFoldersThatOverlapWaitForEachOther) {
  std::vector<RunId> runs;
  for (const auto* name : {"a", "a/inner", "b"}) {
    std::filesystem::create_directories(root / name);
    runs.push_back(submit({.folder = root / name, .driver = "generic-shell", .attempts = 1}));
    end(runs.back(), 2);
    let_settle(kept);
  }
  for (const auto& run : runs) {
    ASSERT_TRUE(answer_to(node.store.get(), MoveChanges{{run.text}}));
  }
  EXPECT_EQ(runtime.settling.size(), 2);
  let_settle(applied);
  EXPECT_EQ(changes_of(runs[1]), ChangeState::pending);
  EXPECT_EQ(changes_of(runs[2]), ChangeState::applied);
  let_settle(applied);
  EXPECT_EQ(changes_of(runs[1]), ChangeState::applied);
}

TEST_F(Publishing, AnApplyThatWasCutShortIsMadeAgain) {
  const auto run = submit_here();
  end(run, 0);
  kill("publisher");
  stop_node();
  start_node();
  let_settle(fail(Fault::storage, "no space left"));
  advance(1s);
  let_settle(applied);
  EXPECT_THAT(runtime.intents, ElementsAre(apply, apply, apply, apply));
  EXPECT_EQ(changes_of(run), ChangeState::applied);
}

TEST_F(Publishing, OnlyAPersonAppliesWhatDidNotComplete) {
  const auto run = submit_here(2);
  end(run, 1);
  EXPECT_TRUE(runtime.intents.empty()) << "it is to be retried";
  ASSERT_TRUE(answer_to(node.store.get(), CancelRun{{run.text}}));
  EXPECT_FALSE(answer_to(node.store.get(), RetryRun{{run.text}}));
  let_settle(kept);
  EXPECT_FALSE(answer_to(node.store.get(), MoveChanges{{run.text}, undo}));
  ASSERT_TRUE(answer_to(node.store.get(), MoveChanges{{run.text}, apply}));
  let_settle(applied);
  EXPECT_FALSE(answer_to(node.store.get(), RetryRun{{run.text}}));
  ASSERT_TRUE(answer_to(node.store.get(), MoveChanges{{run.text}, undo}));
  EXPECT_THAT(runtime.intents, ElementsAre(keep, apply, undo));
}

TEST_F(Publishing, ALayerThatKeepsFailingIsSetAside) {
  const auto run = submit_here();
  end(run, 0);
  for (int tries = 0; tries < 3; ++tries) {
    let_settle(fail(Fault::internal, "a bug"));
    advance(1s);
  }
  EXPECT_EQ(changes_of(run), ChangeState::kept);
  EXPECT_EQ(history(submit_here()).run.state, RunState::running);
}

}  // namespace
}  // namespace troupe
