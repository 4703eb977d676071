#include "drivers/store/store.hpp"

#include <gmock/gmock.h>

#include "drivers/store/codecs.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class StoreTest : public ScratchProject {
 protected:
  template <class Request>
  typename Request::Reply ok(const Request& request) {
    auto reply = store.execute(request, now);
    if (!reply) {
      throw std::runtime_error(reply.error().message);
    }
    return std::move(*reply);
  }

  void submit(const std::string& id, const std::string& workspace = "") {
    ok(SubmitRuns{{{.id = {id}, .workspace = workspace}}});
  }

  void claim(const std::string& id) { ok(ClaimRuns{.runs = {{id}}, .slots = 9}); }

  void finish(const AttemptId& attempt, RunState state, std::optional<Instant> retry_at = {}) {
    ok(FinishAttempt{
        .attempt = attempt, .verdict = {.state = state}, .ended_at = now, .retry_at = retry_at});
  }

  RunState state_of(const std::string& id) { return ok(FindRun{{id}}).run.state; }

  std::string candidates(int slots) {
    std::string ids;
    for (const auto& candidate : ok(ReadQueue{slots}).candidates) {
      ids += candidate.id.text;
    }
    return ids;
  }

  Store store = Store::open(root, sql::Access::read_write).value();
  Instant now{1000s};
};

TEST_F(StoreTest, SubmittingAgainStoresNothingNew) {
  const NewRun first{.id = {"a"}, .key = "k"};
  const auto answers = ok(SubmitRuns{{first, first, {.id = {"b"}, .key = "k"}}});
  EXPECT_FALSE(answers[1].replayed);
  EXPECT_TRUE(answers[2].replayed);
  EXPECT_EQ(answers[2].run.id.text, "a");
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::queued], 1);
}

TEST_F(StoreTest, AFailedTransactionLeavesNothing) {
  const auto committed = store.transact(now, [](Transaction& tx) {
    insert_run(tx, {.id = {"a"}});
    insert_run(tx, {.id = {"a"}});
  });
  EXPECT_FALSE(committed);
  EXPECT_TRUE(ok(ListRuns{}).empty());
  EXPECT_EQ(ok(CountRuns{}).runs[RunState::queued], 0);
}

TEST_F(StoreTest, APrefixMustNameOneRun) {
  submit("ab1");
  submit("abf");
  EXPECT_EQ(ok(FindRun{{"abf"}}).run.id.text, "abf");
  EXPECT_EQ(store.execute(FindRun{{"ab"}}).error().fault, Fault::invalid);
  for (const char* text : {"", "b", "a%", "' OR 1=1 --"}) {
    EXPECT_EQ(store.execute(FindRun{{text}}).error().fault, Fault::not_found) << text;
  }
}

TEST_F(StoreTest, TheQueueShowsOneRunForEachFolderAndNoMoreThanFit) {
  for (const auto& [id, folder] :
       Cases{{"1", "/x"}, {"2", "/x"}, {"3", ""}, {"4", "/y"}, {"5", ""}, {"6", ""}}) {
    submit(id, folder);
  }
  EXPECT_EQ(candidates(2), "1345");
  claim("1");
  finish({{"1"}, 1}, RunState::failed, now + 1min);
  EXPECT_EQ(candidates(1), "341");
}

TEST_F(StoreTest, AnOnDemandNodeSeesOnlyItsOwnRuns) {
  submit("a");
  submit("b", "/x");
  EXPECT_FALSE(ok(HasOnDemandWork{}));
  ok(SubmitRuns{{{.id = {"c"}, .workspace = "/x", .on_demand = true}}});
  EXPECT_TRUE(ok(HasOnDemandWork{}));
  const auto own = ok(ReadQueue{.slots = 9, .on_demand_only = true}).candidates;
  ASSERT_EQ(own.size(), 1);
  EXPECT_EQ(own[0].id.text, "c");
  EXPECT_EQ(candidates(9), "ab");
}

TEST_F(StoreTest, AClaimRespectsWhatChangedSinceTheQueueWasRead) {
  for (const char* id : {"a", "b", "c"}) {
    submit(id);
  }
  const ClaimRuns all{.runs = {{"a"}, {"b"}, {"c"}}, .slots = 1};
  ok(SetPaused{true});
  ok(all);
  EXPECT_TRUE(ok(ListRunning{}).empty());
  ok(SetPaused{false});
  ok(CancelRun{{"a"}});
  ok(all);
  ok(all);
  EXPECT_THAT(ok(ListRunning{}), ElementsAre(AttemptId{{"b"}, 1}));
}

TEST_F(StoreTest, AnOldAttemptCannotWriteASecondVerdict) {
  submit("a");
  claim("a");
  finish({{"a"}, 1}, RunState::failed, now);
  claim("a");
  finish({{"a"}, 1}, RunState::completed);
  EXPECT_EQ(state_of("a"), RunState::running);
  EXPECT_EQ(ok(FindRun{{"a"}}).run.attempts[0].state, RunState::failed);
  EXPECT_FALSE(ok(LoadAssignment{{{"a"}, 1}}));
}

TEST_F(StoreTest, ALateCancelKeepsASuccessAndStopsARetry) {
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

TEST_F(StoreTest, PrunedFoldersAreRememberedUntilTheyAreGone) {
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

TEST_F(StoreTest, ANewerSchemaIsRefused) {
  ASSERT_TRUE(store.transact(
      now, [](Transaction& tx) { tx.db.run("UPDATE node_state SET schema_version = 99"); }));
  for (const auto access : {sql::Access::read_only, sql::Access::read_write}) {
    EXPECT_THAT(Store::open(root, access).error().message, HasSubstr("schema 99"));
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
                     5,
                     6,
                     0.5,
                     true,
                     {"h"},
                     {{"/m", true}},
                     "i",
                     {"a"},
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
