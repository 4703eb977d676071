#include <gtest/gtest.h>

#include "actors/worker/verdicts.hpp"
#include "drivers/attempts/exit_marker.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum WorkerKind;

const ExitMarker good{.exit_code = 0};
const ExitMarker bad{.exit_code = 3};
const Assignment twice{.tries = 1, .max_attempts = 2};

Evidence ended(WorkerKind kind, WorkerEnd end, std::optional<ExitMarker> marker = {}) {
  return {.record = {.kind = kind, .end = std::move(end)}, .marker = std::move(marker)};
}

Evidence agent_said(Reason reason, std::optional<WorkerEnd> end = WorkerEnd{.exit_code = 0}) {
  return {.record = {.kind = agent, .agent = {.result = reason}, .end = std::move(end)}};
}

std::string outcome(const Evidence& evidence, const Assignment& job = twice) {
  const auto finish = conclude(job, evidence, Instant());
  return std::string(name_of(finish.verdict.state)) + ' ' +
         std::string(name_of(finish.verdict.reason)) + (finish.retry_at ? " retried" : "");
}

TEST(Verdict, WhatTroupeDecidedComesBeforeAnyExitOrMarker) {
  EXPECT_EQ(outcome(ended(plain, {.refusal = Refusal{Reason::flow_not_found}})),
            "refused flow-not-found");
  EXPECT_EQ(outcome(ended(plain, {.stopped = StopCause::cancel, .exit_code = 0}, good)),
            "cancelled cancelled");
  EXPECT_EQ(outcome(ended(plain, {.stopped = StopCause::timeout, .exit_code = 1}, good)),
            "timed_out timeout");
  EXPECT_EQ(outcome(ended(agent, {.stopped = StopCause::silence, .signal = 15})),
            "timed_out silence");
}

TEST(Verdict, OnlyExitCodeOneOfTheWhenCommandIsASkip) {
  const auto stopped_by = [](WhenStop stop, std::optional<WorkerEnd> end = WorkerEnd{}) {
    return Evidence{.record = {.end = std::move(end), .when = std::move(stop)}, .marker = good};
  };
  EXPECT_EQ(outcome(stopped_by({.exit_code = 1})), "skipped nothing-to-do");
  EXPECT_EQ(outcome(stopped_by({.exit_code = 1}, std::nullopt)), "skipped nothing-to-do");
  EXPECT_EQ(outcome(stopped_by({.exit_code = 2})), "failed when-failed");
  EXPECT_EQ(outcome(stopped_by({.exit_code = 127})), "failed when-failed retried");
  EXPECT_EQ(outcome(stopped_by({.signal = 1})), "failed when-failed retried");
  EXPECT_EQ(judge(stopped_by({.exit_code = 3, .errors = "no luck"})).message,
            "its `when` exited with code 3: no luck");
  EXPECT_EQ(judge(stopped_by({.errors = "no shell"})).message,
            "its `when` could not be run: no shell");
}

TEST(Verdict, AWorkerThatExitsByItselfIsJudgedByItsCode) {
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 0})), "completed exit");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 1}, good)), "failed exit retried");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 2})), "failed exit");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 137})), "failed exit retried");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 0}, bad)), "failed marker");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 0, .left_running = true})),
            "unknown_exit left-running");
  EXPECT_EQ(outcome(ended(plain, {.exit_code = 0, .left_running = true}, good)), "completed exit");
}

TEST(Verdict, ALostWorkerIsUnknownUnlessItLeftAMarker) {
  const std::vector<std::pair<Evidence, std::string>> losses{
      {ended(plain, {.signal = 9}), "signal"},
      {ended(plain, {.stopped = StopCause::interrupted, .exit_code = 0}), "keeper-lost"},
      {ended(detached, {.exit_code = 0}), "no-marker"},
      {Evidence{}, "keeper-lost"},
      {Evidence{.rebooted = true}, "reboot"}};
  auto repeatable = twice;
  repeatable.spec.retry_lost = true;
  for (auto [evidence, reason] : losses) {
    EXPECT_EQ(outcome(evidence), "unknown_exit " + reason);
    EXPECT_EQ(outcome(evidence, repeatable), "unknown_exit " + reason + " retried");
    evidence.marker = good;
    EXPECT_EQ(outcome(evidence), "completed marker");
    evidence.marker = bad;
    EXPECT_EQ(outcome(evidence), "failed marker retried");
    evidence.marker = {.exit_code = 2};
    EXPECT_EQ(outcome(evidence), "failed marker");
    evidence.marker = {.status = "running"};
    EXPECT_EQ(outcome(evidence), "failed marker retried");
  }
}

TEST(Verdict, AnAgentIsJudgedByItsRunnerAlone) {
  EXPECT_EQ(outcome(agent_said(Reason::stop, WorkerEnd{.exit_code = 0, .left_running = true})),
            "completed stop");
  EXPECT_EQ(outcome(agent_said(Reason::stop, std::nullopt)), "completed stop");
  EXPECT_EQ(outcome(agent_said(Reason::provider_error)), "failed provider-error retried");
  EXPECT_EQ(outcome(agent_said(Reason::provider_auth)), "failed provider-auth");
  EXPECT_EQ(outcome(agent_said(Reason::command_unregistered)), "refused command-unregistered");
  EXPECT_EQ(outcome(ended(agent, {.signal = 9}, good)), "unknown_exit signal");
  EXPECT_EQ(outcome(ended(agent, {.exit_code = 0}, good)), "failed no-terminal-message retried");
}

TEST(Verdict, ABudgetComesBeforeWhatTheJobMadeOfIt) {
  for (auto evidence :
       {ended(plain, {.exit_code = 0}, good), agent_said(Reason::provider_error), Evidence{}}) {
    evidence.record.meter = {.stop = Reason::cost_budget};
    EXPECT_EQ(outcome(evidence), "failed cost-budget");
  }
  auto late = ended(agent, {.stopped = StopCause::timeout});
  late.record.meter = {.rate_limited = true};
  EXPECT_EQ(outcome(late), "timed_out rate-limited");
}

TEST(Verdict, TheGatewaySaysWhyAnAgentsCallFailed) {
  const auto after = [](Reason reason) {
    auto evidence = agent_said(Reason::provider_error);
    evidence.record.meter = {.failure = CallFailure{reason, "its words"}};
    return evidence;
  };
  EXPECT_EQ(outcome(after(Reason::provider_error)), "failed provider-error retried");
  EXPECT_EQ(outcome(after(Reason::provider_rejected)), "failed provider-rejected");
  EXPECT_EQ(outcome(after(Reason::gateway_refused)), "failed gateway-refused");
  EXPECT_EQ(conclude(twice, after(Reason::gateway_refused), Instant()).verdict.message,
            "its words");
  Evidence outage;
  outage.record.meter = {.stop = Reason::provider_error};
  EXPECT_EQ(outcome(outage), "failed provider-error retried");
}

TEST(Verdict, OnlySoundWorkIsToBeApplied) {
  const auto intent = [](Evidence evidence) {
    evidence.layered = true;
    return conclude(twice, evidence, Instant()).layer;
  };
  EXPECT_EQ(intent(ended(plain, {.exit_code = 0})), ChangeIntent::apply);
  EXPECT_EQ(intent(ended(plain, {.exit_code = 1})), ChangeIntent::keep);
  EXPECT_EQ(intent({.marker = good, .rebooted = true}), ChangeIntent::keep);
}

TEST(Verdict, ARunThatCalledAModelIsNeverRefused) {
  auto job = twice;
  job.spent = true;
  EXPECT_EQ(outcome(ended(agent, {.refusal = Refusal{Reason::flow_not_found}}), job),
            "failed flow-not-found");
}

TEST(Retry, TheDelayDoublesUpToADayWhileAttemptsAreLeft) {
  const auto delay = [](int tries) {
    const auto due = retry_time({.state = RunState::failed, .exit_code = 1},
                                {.tries = tries, .max_attempts = 100}, Instant());
    return due ? format_duration(due->time_since_epoch()) : "none";
  };
  EXPECT_EQ(delay(1), "1m");
  EXPECT_EQ(delay(3), "4m");
  EXPECT_EQ(delay(99), "1d");
  EXPECT_EQ(delay(100), "none");
}

TEST(ExitMarker, NeedsACodeOrAStatusInWholeJson) {
  EXPECT_EQ(parse_marker("\ufeff{\"exit_code\": 4}\r\n").value().exit_code, 4);
  EXPECT_EQ(parse_marker(R"({"status": "completed"})").value().status, "completed");
  for (const char* text :
       {"", "{}", "[0]", R"({"exit_code": 0)", R"({"exit_code": "0"})", R"({"exit_code": 0.5})",
        R"({"exit_code": 4294967296})", R"({"exit_code": 18446744073709551615})",
        R"({"status": true})", R"({"schema_version": 2, "exit_code": 0})"}) {
    EXPECT_FALSE(parse_marker(text)) << text;
  }
  EXPECT_FALSE(parse_marker(std::string(30'000, '[') + std::string(30'000, ']')));
}

// If it were taken for absent, a marker that says "failed" would leave the verdict to an exit code
// of 0.
TEST(ExitMarker, ThatCannotBeReadIsNotTakenForAbsent) {
  EXPECT_FALSE(read_marker("/proc/self/mem").has_value());  // Its first byte gives EIO.
  EXPECT_FALSE(read_marker("/proc/self/absent").value().has_value());
}

TEST(Usage, TokensWithoutAPriceHaveNoKnownCost) {
  const Usage used{1, 1'000'000, 2'000'000, 3'000'000, 4'000'000};
  EXPECT_EQ(cost_of(used, Price{1, 10, 100, 1000}), 4321);
  EXPECT_EQ(cost_of(used, Price{}), 0);
  EXPECT_EQ(cost_of(used, std::nullopt), std::nullopt);
  EXPECT_EQ(cost_of({}, std::nullopt), 0);
}

TEST(Usage, ALongInputMakesTheWholeCallDearer) {
  const Price price{1e6, 1e6, 1e6, 0, {100, 2, 3}};
  EXPECT_EQ(cost_of({1, 60, 500, 40}, price), 600);
  EXPECT_EQ(cost_of({1, 60, 500, 41}, price), 1702);
}

TEST(Usage, AnUnknownCostMakesTheSumUnknown) {
  const Usage priced{.turns = 1, .cost_usd = 0.5};
  EXPECT_EQ((priced + priced).cost_usd, 1.0);
  EXPECT_EQ((Usage{} + priced).cost_usd, 0.5);
  EXPECT_EQ((priced + Usage{.turns = 1}).cost_usd, std::nullopt);
  EXPECT_EQ((Usage{} + Usage{}).cost_usd, std::nullopt);
}

}  // namespace
}  // namespace troupe
