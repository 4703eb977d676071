#include "drivers/json.hpp"

#include <gmock/gmock.h>

#include "app/api/node_json.hpp"
#include "app/api/run_json.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

RunRecord full_record() {
  const Verdict failed{RunState::failed, Reason::exit, "it broke", 3};
  const PromptOutcome review{"qa", {{"p1"}}, {"a blocker"}, {"a fault"}};
  return {.id = {"r1"},
          .key = "key",
          .origin = {.source = Source::forge, .trigger = "rule", .scheduled_for = Instant(1s)},
          .lineage = {.root = {"r1"}},
          .driver = "pi",
          .flow = "tidy",
          .hosted = RepositoryName{{"work"}, "acme/api"},
          .about = SubjectNumber{SubjectKind::pull_request, 7},
          .state = RunState::failed,
          .verdict = failed,
          .created_at = Instant(1234ms),
          .ended_at = Instant(9s),
          .attempts = {{.number = 1,
                        .state = RunState::failed,
                        .verdict = failed,
                        .node = "ash",
                        .pids = Pids{10, 11},
                        .usage = {.turns = 2, .input_tokens = 30, .cost_usd = 0.25},
                        .refused_hosts = {{"example.org", RefusedHost::Cause::private_address}},
                        .started_at = Instant(2s),
                        .waiting = "overloaded"}},
          .network = Network{.any_public = true, .hosts = {"a"}, .private_hosts = {"b"}},
          .changes = {.state = ChangeState::published, .files = {"a"}, .pull_request = "url"},
          .children = {{"r2"}},
          .refusals = {{"file", ChainCheck::oversize, "too large"}},
          .loop = LoopRecord{.outcomes = {review}, .rounds = {{{review}, {"r3"}}}}};
}

TEST(ApiJson, AClientReadsAllThatTheNodeWritesOfARun) {
  const RunHistory history{.run = full_record(),
                           .timeline = {{.kind = EventKind::ended, .attempt = 1, .message = "m"}},
                           .members = {{.id = {"r2"}, .folder = "/folder"}},
                           .behind = RunId{"r0"}};
  const auto written = history_view(history, "/state", "the report");
  const auto details = read_run_details(written);
  EXPECT_EQ(history_view(details, details.state, details.report), written);
  EXPECT_EQ(details.run.verdict.value().state, RunState::failed);
}

TEST(ApiJson, ARecordHasItsDocumentedForm) {
  const auto view = run_view(full_record(), "/state");
  EXPECT_THAT(to_text(view),
              testing::StartsWith(
                  R"({"id":"r1","key":"key","title":"","trigger":"rule","kind":"work",)"
                  R"("driver":"pi","model":null,)"
                  R"("flow":"tidy","command":null,"folder":null,"repository":"acme/api",)"
                  R"("pullRequest":7,"state":"failed","reason":"exit","message":"it broke",)"
                  R"("exitCode":3,"signal":null,"node":"ash",)"));
  EXPECT_EQ(view["createdAt"], "1970-01-01T00:00:01.234Z");
  EXPECT_EQ(view["attempts"][0]["dir"], "/state/attempts/r1-1");
}

TEST(ApiJson, WhatIsMissingOrOfAnotherTypeKeepsItsDefault) {
  const auto run = read_run(View::parse(
      R"({"id": "r1", "state": "of-a-later-version", "attempts": 3, "loop": [], "flow": {}})"));
  EXPECT_EQ(run.id.text, "r1");
  EXPECT_EQ(run.state, RunState::queued);
  EXPECT_TRUE(run.attempts.empty());
  EXPECT_FALSE(run.loop || run.flow || run.verdict);
}

TEST(ApiJson, AStatusThatIsReadCountsEveryState) {
  const auto status = read_status(status_view(
      {.node = {"ash"}, .census = {.runs = {{RunState::held, 2}}}, .daily_budget = {.usd = 5}}));
  EXPECT_EQ(status.census.runs.at(RunState::held), 2);
  EXPECT_EQ(status.census.runs.at(RunState::queued), 0);
  EXPECT_EQ(status.daily_budget.usd, 5);
  EXPECT_FALSE(status.daily_budget.starts);
}

}  // namespace
}  // namespace troupe
