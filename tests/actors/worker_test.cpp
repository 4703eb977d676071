// These tests cover the dispatcher, the worker supervisor, its sessions and the janitor, working
// together.

#include <gmock/gmock.h>

#include "actors/runs/new_run.hpp"
#include "drivers/store/store.hpp"
#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Workers : public NodeFixture {
 protected:
  Workers() { start_node(); }

  void end(const AttemptId& attempt, const WorkerEnd& how) {
    runtime.end(attempt, how);
    scheduler.run();
  }

  RunState state_of(const RunId& run) { return history(run).run.state; }

  std::optional<Recorder> recorder_of(const RunId& run) {
    const auto timeline = history(run).timeline;
    const auto end = std::ranges::find(timeline, EventKind::attempt_ended, &Event::kind);
    return end == timeline.end() ? std::nullopt : end->by;
  }
};

TEST_F(Workers, ARetryWaitsOutItsDoublingDelayAcrossARestart) {
  const auto run = submit({.driver = "generic-shell", .attempts = 3, .retry_delay = 1h});
  end({run, 1}, {.exit_code = 1});
  advance(1h - 1ms);
  EXPECT_EQ(runtime.workers.size(), 1);
  advance(1ms);
  end({run, 2}, {.exit_code = 1});
  stop_node();
  start_node();
  advance(2h - 1ms);
  EXPECT_EQ(runtime.workers.size(), 2);
  advance(1ms);
  end({run, 3}, {.exit_code = 1});
  EXPECT_EQ(state_of(run), RunState::failed);
}

TEST_F(Workers, OnlyTheSupervisorRecordsALoss) {
  const auto lost = submit();
  const auto done = submit();
  end({lost, 1}, {.signal = 9});
  end({done, 1}, {.exit_code = 0});
  EXPECT_EQ(state_of(lost), RunState::unknown_exit);
  EXPECT_EQ(recorder_of(lost), Recorder::worker_supervisor);
  EXPECT_EQ(recorder_of(done), Recorder::worker_session);
}

TEST_F(Workers, ARunWaitsForADiskThatFails) {
  runtime.trouble = {Fault::storage, "no space left"};
  const auto run = submit();
  advance(10min);
  EXPECT_EQ(actors().at("worker-" + run.text + "-1").status.detail, "no space left");
  runtime.trouble.reset();
  advance(1s);
  end({run, 1}, {.exit_code = 0});
  EXPECT_EQ(state_of(run), RunState::completed);
}

TEST_F(Workers, ARecordThatKeepsCrashingItsSessionIsSetAside) {
  configure("concurrency: 1");
  const auto first = submit();
  const auto spoilt = submit();
  const auto last = submit();
  ASSERT_TRUE(Store::open(root, sql::Access::read_write)->transact({}, [&](Transaction& tx) {
    tx.db.run("UPDATE run_specs SET spec = '{' WHERE run_id = $1", spoilt);
  }));
  end({first, 1}, {.exit_code = 0});
  const auto verdict = history(spoilt).run.verdict.value();
  EXPECT_EQ(verdict.reason, Reason::internal_error);
  EXPECT_THAT(verdict.message, HasSubstr("cannot be read"));
  EXPECT_EQ(state_of(last), RunState::running);
}

TEST_F(Workers, KillingASessionOftenIsNoFaultOfItsRun) {
  const auto run = submit();
  const auto session = "worker-" + run.text + "-1";
  for (int kills = 0; kills < 10; ++kills) {
    kill(session);
  }
  EXPECT_EQ(actors().at(session).actor.restarts, 10);
  end({run, 1}, {.exit_code = 0});
  EXPECT_EQ(state_of(run), RunState::completed);
}

TEST_F(Workers, TheJanitorKeepsOpenRunsAndYoungOnes) {
  const auto old = submit();
  const auto open = submit();
  end({old, 1}, {.exit_code = 0});
  advance(30 * 24h - 1min);
  EXPECT_EQ(runs().size(), 2);
  advance(2h);
  ASSERT_EQ(runs().size(), 1);
  EXPECT_EQ(runs()[0].id, open);
  EXPECT_FALSE(runtime.workers.contains({old, 1}));
}

// Kills one actor after each possible number of scheduler steps.
class KillAtEveryStep : public Workers, public testing::WithParamInterface<const char*> {
 protected:
  Inspectable victim() { return actors().at(GetParam()).actor.handle; }

  // Whether the node still had work to do when the kill came.
  bool kill_after(std::size_t steps, const Inspectable& actor) {
    const bool busy = scheduler.run(steps) == steps;
    caf::anon_send_exit(actor, caf::exit_reason::kill);
    advance(1min);
    return busy;
  }
};

TEST_P(KillAtEveryStep, EveryStoredRunIsJudgedExactlyOnce) {
  configure("concurrency: 1");
  runtime.instant_end = WorkerEnd{.signal = 9};
  std::size_t steps = 0;
  for (bool busy = true; busy; ++steps) {
    const auto actor = victim();
    ASSERT_TRUE(answer_to(node.store.get(), SetPaused{true}));
    submit();
    submit();
    caf::anon_send(node.store.get(), SetPaused{false});
    busy = kill_after(steps, actor);
    if (read(CountRuns{})->paused) {
      ASSERT_TRUE(answer_to(node.store.get(), SetPaused{false}));  // The kill came first.
    }
    for (const auto& run : runs()) {
      ASSERT_EQ(run.state, RunState::unknown_exit) << "after " << steps << " steps";
      ASSERT_EQ(run.attempts.size(), 1);
    }
  }
  EXPECT_GT(steps, 10);
}

TEST_P(KillAtEveryStep, AStoredCancelReachesItsWorker) {
  std::size_t steps = 0;
  for (bool busy = true; busy; ++steps) {
    const auto actor = victim();
    const auto run = submit();
    caf::anon_send(node.store.get(), CancelRun{{run.text}});
    busy = kill_after(steps, actor);
    if (std::ranges::count(history(run).timeline, EventKind::cancel_requested, &Event::kind) == 0) {
      ASSERT_TRUE(answer_to(node.store.get(), CancelRun{{run.text}}));  // The kill came first.
    }
    ASSERT_EQ(state_of(run), RunState::cancelled) << "after " << steps << " steps";
  }
  EXPECT_GT(steps, 3);
}

INSTANTIATE_TEST_SUITE_P(Actors, KillAtEveryStep,
                         testing::Values("store", "dispatcher", "worker-supervisor"));

}  // namespace
}  // namespace troupe
