#include <gmock/gmock.h>

#include "actors/runs/new_run.hpp"
#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::SizeIs;

class Families : public NodeFixture {
 protected:
  Families() {
    start_node();
    runtime.report = R"({"blockers": []})";
  }

  void complete(const RunId& run) {
    runtime.end({run, 1}, {.exit_code = 0});
    scheduler.run();
  }

  RunId complete_with(const Result<Outbox>& outbox) {
    auto run = submit();
    runtime.outboxes.emplace(run, outbox);
    complete(run);
    return run;
  }

  const Outbox one_request{.requests = {{{"request-1.json", R"({"flow": "next"})"}}},
                           .open_flows = {"next"}};
};

TEST_F(Families, AnOutboxThatCannotBeReadYetIsTriedAgain) {
  const auto run = complete_with(fail(Fault::storage, "too many open files"));
  advance(1min);
  EXPECT_EQ(actors().at("outbox-chainer").status.detail, "too many open files");
  EXPECT_EQ(history(run).run.changes.state, ChangeState::pending);
  runtime.outboxes[run] = one_request;
  advance(1s);
  EXPECT_THAT(history(run).members, SizeIs(1));
}

TEST_F(Families, OneThatKeepsCrashingIsSetAsideAndHoldsUpNoOther) {
  const auto broken = complete_with(fail(Fault::internal, "a bug"));
  const auto sound = complete_with(one_request);
  advance(5s);
  const auto loop = history(broken).run.loop.value();
  EXPECT_EQ(loop.state, LoopState::incomplete);
  EXPECT_THAT(loop.message, HasSubstr("internal-error: a bug"));
  EXPECT_THAT(history(sound).members, SizeIs(1));
}

TEST_F(Families, AStepThatIsSentTwiceCountsOnce) {
  const auto run = submit({.driver = "generic-shell", .loop = {"ui-flow"}});
  complete(run);
  const auto store = node.store.get();
  const auto parent = answer_to(store, LoadParent{run}).value();
  const auto extra = new_member(parent, Role::child, parent.spec, "again", *node.config.get());
  ASSERT_TRUE(answer_to(store, NoteOutbox{.parent = run, .children = {extra}}));
  ASSERT_TRUE(answer_to(store, AdvanceLoop{.root = run, .next = extra}));
  ASSERT_THAT(history(run).members, SizeIs(1));
  complete(history(run).members.back().id);
  complete(history(run).members.back().id);
  EXPECT_EQ(history(run).run.loop.value().state, LoopState::passed);
}

TEST_F(Families, DispatchesComeFreeAgainAfterAnHour) {
  const auto dispatch = [&] {
    const auto run = new_run({}, {Source::dispatch}, {}, *node.config.get());
    return answer_to(node.store.get(), DispatchRun{run, 2}).has_value();
  };
  EXPECT_TRUE(dispatch());
  advance(30min);
  EXPECT_TRUE(dispatch());
  EXPECT_FALSE(dispatch());
  advance(30min);
  EXPECT_TRUE(dispatch());
  EXPECT_FALSE(dispatch());
}

}  // namespace
}  // namespace troupe
