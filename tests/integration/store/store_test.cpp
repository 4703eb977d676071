#include "drivers/store/store.hpp"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/store/notifications.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/queue_heads.hpp"
#include "drivers/store/retention.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::HasSubstr;

enum class Engine : std::uint8_t { sqlite, postgres };

class StoreTest : public ScratchProject, public testing::WithParamInterface<Engine> {
 protected:
  // On PostgreSQL each test has a schema of its own, and is a cluster's only node.
  void SetUp() override {
    const auto url = env_value("TROUPE_TEST_DATABASE");
    if (GetParam() == Engine::postgres && !url) {
      GTEST_SKIP() << "there is no PostgreSQL; scripts/test starts one";
    }
    if (GetParam() == Engine::postgres) {
      const auto schema = "test_" + RunId::generate().text;
      sql::open_postgres({*url})->define("CREATE SCHEMA " + schema);
      server_ = {*url + "&options=-csearch_path%3D" + schema};
    }
    store = std::make_unique<Store>(open(sql::Access::read_write).value());
    if (server_) {
      ok(RenewLease{.facts = {"only"}, .identity = "its folder", .lease = 1h});
    }
  }

  [[nodiscard]] Result<Store> open(sql::Access access) const {
    return server_ ? Store::open(*server_, "only", access) : Store::open(root, access);
  }

  template <class Request>
  typename Request::Reply ok(const Request& request) {
    auto reply = store->execute(request, now);
    if (!reply) {
      throw std::runtime_error(reply.error().message);
    }
    return std::move(*reply);
  }

  void submit(const std::string& id, const std::string& workspace = "") {
    ok(SubmitRuns{{{.id = {id}, .workspace = workspace}}});
  }

  void claim(const std::string& id) {
    ok(ClaimRuns{.choose = [&](const auto&) { return Admission{{{id}}}; }, .node = "only"});
  }

  void finish(const AttemptId& attempt, RunState state, std::optional<Instant> retry_at = {}) {
    ok(FinishAttempt{
        .attempt = attempt, .verdict = {.state = state}, .ended_at = now, .retry_at = retry_at});
  }

  RunState state_of(const std::string& id) { return ok(FindRun{{id}}).run.state; }

  std::string candidates(int slots, bool on_demand_only = false) {
    std::string ids;
    const auto look = [&](const QueueView& queue) {
      for (const auto& candidate : queue.candidates) {
        ids += candidate.id.text;
      }
      return Admission{};
    };
    ok(ClaimRuns{.slots = slots, .choose = look, .on_demand_only = on_demand_only});
    return ids;
  }

  std::unique_ptr<Store> store;
  Instant now{1000s};

 private:
  std::optional<sql::Server> server_;
};

INSTANTIATE_TEST_SUITE_P(Engines, StoreTest, testing::Values(Engine::sqlite, Engine::postgres),
                         [](const auto& test) {
                           return test.param == Engine::sqlite ? "sqlite" : "postgres";
                         });

TEST_P(StoreTest, SubmittingAgainStoresNothingNew) {
  const NewRun first{.id = {"a"}, .key = "k"};
  const auto answers = ok(SubmitRuns{{first, first, {.id = {"b"}, .key = "k"}}});
  EXPECT_FALSE(answers[1].replayed);
  EXPECT_TRUE(answers[2].replayed);
  EXPECT_EQ(answers[2].run.id.text, "a");
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::queued], 1);
}

TEST_P(StoreTest, AClaimReadsPastTakenFoldersAndNoFurther) {
  submit("parent", "busy");
  claim("parent");
  for (int number = 0; number < 300; ++number) {
    const auto name = std::to_string(number);
    submit((number < 30 ? "inside" : "free") + name, number < 30 ? "busy/" + name : name);
  }
  EXPECT_THAT(candidates(2), HasSubstr("free30"));
  EXPECT_THAT(candidates(2), testing::Not(HasSubstr("free200")));
}

TEST_P(StoreTest, TheHeadsOfTheQueueFollowEveryChange) {
  const auto heads = [](Transaction& tx) {
    return all_values<std::int64_t>(tx, "SELECT seq FROM queue_heads ORDER BY seq");
  };
  std::minstd_rand dice(1);  // NOLINT(cert-msc*): the test must be repeatable.
  for (int step = 0; step < 400; ++step) {
    now += Duration(dice() % 2);
    const auto id = fmt::format("{:02}", dice() % 12);
    const auto found = store->execute(FindRun{{id}});
    const auto state = found ? std::optional(found->run.state) : std::nullopt;
    if (!state) {
      submit(id, std::to_string(dice() % 3));
    } else if (has_ended(*state)) {
      ok(RetryRun{{id}, dice() % 2 == 0});
    } else if (state == RunState::running) {
      finish({{id}, found->run.attempts.back().number}, RunState::failed,
             dice() % 2 == 0 ? std::optional(now) : std::nullopt);
    } else if (const auto choice = dice() % 4; choice < 2) {
      auto admission = choice == 0 ? Admission{.holds = {{{id}}}} : Admission{.released = {{id}}};
      ok(ClaimRuns{.choose = [&](const auto&) { return admission; }});
    } else if (choice == 2) {
      claim(id);
    } else {
      ok(CancelRun{{id}});
    }
    ASSERT_TRUE(store->transact(now, [&](Transaction& tx) {
      const auto kept = heads(tx);
      rebuild_queue_heads(tx.db);
      EXPECT_EQ(kept, heads(tx)) << "after step " << step;
    }));
  }
}

TEST_P(StoreTest, AFailedTransactionLeavesNothing) {
  const auto committed = store->transact(now, [](Transaction& tx) {
    insert_run(tx, {.id = {"a"}});
    insert_run(tx, {.id = {"a"}});
  });
  EXPECT_FALSE(committed);
  EXPECT_TRUE(ok(ListRuns{}).empty());
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::queued], 0);
}

TEST_P(StoreTest, APrefixMustNameOneRun) {
  submit("ab1");
  submit("abf");
  EXPECT_EQ(ok(FindRun{{"abf"}}).run.id.text, "abf");
  EXPECT_EQ(store->execute(FindRun{{"ab"}}).error().fault, Fault::invalid);
  for (const char* text : {"", "b", "a%", "' OR 1=1 --"}) {
    EXPECT_EQ(store->execute(FindRun{{text}}).error().fault, Fault::not_found) << text;
  }
}

TEST_P(StoreTest, TheQueueShowsOneRunForEachFolderAndNoMoreThanFit) {
  for (const auto& [id, folder] :
       Cases{{"1", "x"}, {"2", "x"}, {"3", ""}, {"4", "y"}, {"5", ""}, {"6", ""}}) {
    submit(id, folder);
  }
  EXPECT_EQ(candidates(2), "1345");
  claim("1");
  finish({{"1"}, 1}, RunState::failed, now + 1min);
  EXPECT_EQ(candidates(1), "2341");  // The retry is shown too, since it keeps its folder from 2.
}

TEST_P(StoreTest, AnOnDemandNodeSeesOnlyItsOwnRuns) {
  submit("a");
  submit("b", "x");
  EXPECT_FALSE(ok(HasOnDemandWork{}));
  ok(SubmitRuns{{{.id = {"c"}, .workspace = "x", .on_demand = true}}});
  EXPECT_TRUE(ok(HasOnDemandWork{}));
  EXPECT_EQ(candidates(9, true), "c");
  EXPECT_EQ(candidates(9), "abc");
}

TEST_P(StoreTest, TextOfAnyBytesComesBackAsItWas) {
  const auto bytes = "nul \0, torn \xc3, \xff\xf4\x8e, \U0010E000\U0010E041, é, ' $1 \\"s;
  ok(SubmitRuns{{{.id = {"a"}, .key = bytes}}});
  EXPECT_EQ(ok(FindRun{{"a"}}).run.key, bytes);
  EXPECT_TRUE(ok(SubmitRuns{{{.id = {"b"}, .key = bytes}}}).at(0).replayed);
}

// On SQLite there is only one writer.
TEST_P(StoreTest, AWriteNeverRestsOnWhatAnotherWriterHasOutdated) {
  submit("a");
  auto other = open(sql::Access::read_write).value();
  bool interferes = GetParam() == Engine::postgres;
  const auto add_one = [](Transaction& tx) {
    const auto seen = tx.db.run("SELECT depth FROM runs").at(0).first<int>();
    return [&tx, seen] { tx.db.run("UPDATE runs SET depth = $1", seen + 1); };
  };
  const auto interfere = [&] {
    ASSERT_TRUE(other.transact(now, [&](auto& tx) { add_one(tx)(); }));
  };
  if (!interferes) {
    interfere();
  }
  ASSERT_TRUE(store->transact(now, [&](Transaction& tx) {
    const auto write = add_one(tx);
    if (std::exchange(interferes, false)) {
      interfere();
    }
    write();
  }));
  EXPECT_EQ(ok(FindRun{{"a"}}).run.lineage.depth, 2);
}

TEST_P(StoreTest, AnOldAttemptCannotWriteASecondVerdict) {
  submit("a");
  claim("a");
  finish({{"a"}, 1}, RunState::failed, now);
  claim("a");
  finish({{"a"}, 1}, RunState::completed);
  EXPECT_EQ(state_of("a"), RunState::running);
  EXPECT_EQ(ok(FindRun{{"a"}}).run.attempts[0].state, RunState::failed);
  EXPECT_FALSE(ok(LoadAssignment{{{"a"}, 1}}));
}

TEST_P(StoreTest, ALateCancelKeepsASuccessAndStopsARetry) {
  for (const char* id : {"a", "b"}) {
    submit(id);
    claim(id);
    ok(CancelRun{{id}});
  }
  finish({{"a"}, 1}, RunState::completed);
  finish({{"b"}, 1}, RunState::failed, now);
  EXPECT_EQ(state_of("a"), RunState::completed);
  EXPECT_EQ(state_of("b"), RunState::cancelled);

  ok(RetryRun{{"b"}});
  claim("b");
  const auto job = ok(LoadAssignment{{{"b"}, 2}}).value();
  EXPECT_EQ(job.tries, 1);
  EXPECT_FALSE(job.cancel_requested);
}

TEST_P(StoreTest, AnIllegalTransitionFailsTheWholeTransaction) {
  submit("a");
  submit("b");
  ok(CancelRun{{"b"}});
  const auto both = [](const auto&) { return Admission{{{"a"}, {"b"}}}; };
  EXPECT_EQ(store->execute(ClaimRuns{.choose = both}).error().fault, Fault::internal);
  EXPECT_EQ(state_of("a"), RunState::queued);
  EXPECT_EQ(state_of("b"), RunState::cancelled);
}

TEST_P(StoreTest, ASkippedRunGivesItsStartAndItsDispatchBack) {
  const auto dispatch = [&](const char* id) {
    const NewRun run{.id = {id}, .origin = {Source::dispatch}, .charge = {1, 2}};
    return store->execute(DispatchRun{run, 2}, now).has_value();
  };
  ASSERT_TRUE(dispatch("a") && dispatch("b"));
  claim("a");
  EXPECT_EQ(ok(CountRuns{}).today.starts, 1);
  finish({{"a"}, 1}, RunState::skipped);
  EXPECT_EQ(ok(CountRuns{}).today.starts, 0);
  EXPECT_TRUE(dispatch("c"));
  EXPECT_FALSE(dispatch("d"));
  EXPECT_EQ(ok(RetryRun{{"a"}}).state, RunState::queued);
}

TEST_P(StoreTest, ATriggerCanEndARunAndNotifyInTheTransactionThatStoresIt) {
  ASSERT_TRUE(store->transact(now, [](Transaction& tx) {
    insert_run(tx, {.id = {"a"}});
    end_run(tx, {"a"}, {RunState::refused, Reason::config});
    save_rule_notification(tx, {"a"}, "upkeep", "look");
  }));
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::refused], 1);
  EXPECT_EQ(ok(NextNotification{}).value().message, "look");
}

TEST_P(StoreTest, PrunedFoldersAreRememberedUntilTheyAreGone) {
  submit("a");
  submit("b");
  claim("a");
  finish({{"a"}, 1}, RunState::completed);
  EXPECT_TRUE(ok(PruneRuns{now}).empty());
  const auto stale = ok(PruneRuns{now + 1s});
  EXPECT_THAT(stale, ElementsAre(AttemptId{{"a"}, 1}));
  EXPECT_EQ(ok(PruneRuns{now}), stale);
  EXPECT_TRUE(ok(PruneRuns{now, stale}).empty());
  EXPECT_EQ(ok(ListRuns{}).size(), 1);
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::completed], 0);
}

TEST_P(StoreTest, OnlyFamiliesThatHaveEndedCanBeForgotten) {
  submit("a");
  submit("b");
  claim("a");
  finish({{"a"}, 1}, RunState::completed);
  const auto ended = ok(ListEndedFamilies{});
  ASSERT_EQ(ended.size(), 1);
  EXPECT_THAT(ended[0].attempts, ElementsAre(AttemptId{{"a"}, 1}));
  EXPECT_TRUE(ok(ForgetRuns{{{"a"}, {"b"}}, now}).empty());
  EXPECT_THAT(ok(ForgetRuns{{{"a"}, {"b"}}, now + 1s}), ElementsAre(RunId{"a"}));
  EXPECT_EQ(ok(PruneRuns{now}), ended[0].attempts);
}

TEST_P(StoreTest, AHoldKeepsItsEndAndTheRunsPlaceInTheQueue) {
  const auto decide = [&](const Admission& admission) {
    ok(ClaimRuns{.choose = [&](const auto&) { return admission; }, .node = "only"});
    return ok(FindRun{{"a"}}).run;
  };
  submit("a");
  submit("b");
  EXPECT_EQ(decide({.holds = {{.run = {"a"}, .until = now + 1h}}}).held_until, now + 1h);
  EXPECT_EQ(candidates(2), "ab");
  const auto held = decide({.holds = {{.run = {"a"}, .reason = Reason::issue_rate_limit}}});
  EXPECT_EQ(held.verdict.value().reason, Reason::issue_rate_limit);
  EXPECT_EQ(held.held_until, std::nullopt);
  EXPECT_EQ(decide({.released = {{"a"}}}).state, RunState::queued);
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::held], 0);
}

TEST_P(StoreTest, ANodeWhoseClockIsAheadOfItsClustersPrunesNothing) {
  submit("a");
  claim("a");
  finish({{"a"}, 1}, RunState::completed);
  now = wall_time() + 400 * 24h;
  EXPECT_EQ(ok(PruneRuns{now}).empty(), GetParam() == Engine::postgres);
}

TEST_P(StoreTest, ANewerSchemaIsRefused) {
  ASSERT_TRUE(store->transact(
      now, [](Transaction& tx) { tx.db.run("UPDATE node_state SET schema_version = 99"); }));
  for (const auto access : {sql::Access::read_only, sql::Access::read_write}) {
    EXPECT_THAT(open(access).error().message, HasSubstr("schema 99"));
  }
}

// Queued runs hold this text across upgrades.
TEST(StoredSpec, TheFirstFormatStaysReadable) {
  const RunSpec spec{"f",
                     "t",
                     Command::parse("c d").value(),
                     "/w",
                     "pi",
                     "/x",
                     ModelRef{"p", "m"},
                     1ms,
                     2ms,
                     3,
                     4ms,
                     true,
                     {{"A", "a"}, {"B", SecretRef{SecretRef::Source::file, "/s"}}},
                     "/k",
                     {"/e"},
                     false,
                     {},
                     {},
                     5,
                     6,
                     0.5,
                     {.open = true, .hosts = {"h"}},
                     {{"/m", true}},
                     "i",
                     {"a"},
                     {},
                     {"l"},
                     "n"};
  EXPECT_EQ(decode<RunSpec>(R"({"flow": "f", "task": "t", "command": "c d", "folder": "/w",
    "driver": "pi", "executable": "/x", "model": {"provider": "p", "name": "m"}, "timeout": 1,
    "silence": 2, "attempts": 3, "retry_delay": 4, "retry_lost": true,
    "env": {"A": "a", "B": {"source": "file", "name": "/s"}}, "skills_dir": "/k",
    "extensions": ["/e"], "packages": false, "max_turns": 5, "max_tokens": 6, "max_cost_usd": 0.5,
    "open_network": true, "hosts": ["h"], "mounts": [{"path": "/m", "writable": true}],
    "image": "i", "allow_changes": ["a"], "loop": ["l"], "node": "n"})"),
            spec);
  EXPECT_EQ(decode<RunSpec>(encode(spec)), spec);
  EXPECT_EQ(decode<RunSpec>("{}"), RunSpec{});
}

}  // namespace
}  // namespace troupe
