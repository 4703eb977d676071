#include "actors/worker/verdicts.hpp"

#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {
namespace {

using namespace std::chrono_literals;

constexpr Instant now(1000h);

ExitMarker any_marker() {
  const int code = one_of({0, 0, 1, 2, -1});
  const std::string status = one_of({"completed", "completed", "failed", "Completed", ""});
  return one_of<ExitMarker>({{code, status}, {.exit_code = code}, {.status = status}});
}

WorkerEnd any_end() {
  using enum StopCause;
  WorkerEnd end{
      .at = now - 1s,
      .refusal = sometimes(10, Refusal{one_of({Reason::launch_failed, Reason::forge_unavailable})}),
      .stopped = sometimes(5, one_of({cancel, timeout, silence, interrupted})),
      .signal = sometimes(5, 9),
      .left_running = one_in(4)};
  end.exit_code = end.signal ? std::nullopt : std::optional(one_of({0, 0, 0, 1, 2, 137}));
  return end;
}

Evidence any_evidence() {
  using enum Reason;
  KeeperRecord record{.kind = one_of({WorkerKind::plain, WorkerKind::detached, WorkerKind::agent})};
  if (record.kind == WorkerKind::agent) {
    record.agent.result =
        sometimes(2, one_of({stop, length, command_completed, provider_error, no_terminal_message,
                             command_error, provider_auth, config, command_unregistered}));
    record.agent.signal = record.agent.result ? std::nullopt : sometimes(3, 15);
  }
  record.meter = sometimes(2, Meter{.usage = {.turns = between(0, 2)},
                                    .stop = sometimes(5, one_of({turn_budget, provider_quota})),
                                    .rate_limited = one_in(4)});
  record.end = one_in(4) ? std::nullopt : std::optional(any_end());
  return {.record = record,
          .marker = sometimes(2, any_marker()),
          .rebooted = one_in(4),
          .layered = one_in(2)};
}

Assignment any_job() {
  Assignment job{.tries = between(1, 4), .max_attempts = between(1, 5), .spent = one_in(3)};
  job.attempt.number = job.tries;
  job.spec.retry_lost = one_in(2);
  return job;
}

bool was_cut_short(const KeeperRecord& record) {
  const auto end = record.end.value_or(WorkerEnd{});
  return end.refusal || (end.stopped && end.stopped != StopCause::interrupted) ||
         (record.meter && record.meter->stop);
}

// Whether the worker itself has said or done anything that may count as success.
bool claims_success(const Evidence& evidence) {
  const auto& [kind, pids, sandboxed, agent, meter, end, when] = evidence.record;
  if (kind == WorkerKind::agent) {
    return agent.result == Reason::stop || agent.result == Reason::length ||
           agent.result == Reason::command_completed;
  }
  const auto code = end && !end->stopped ? end->exit_code : std::nullopt;
  if (const auto& marker = evidence.marker) {
    return code.value_or(0) == 0 && (!marker->exit_code || marker->exit_code == 0) &&
           (!marker->status || marker->status == "completed");
  }
  return kind == WorkerKind::plain && code == 0 && !end->left_running;
}

RC_GTEST_PROP(VerdictProperty, SuccessIsNeitherInventedNorLost, ()) {
  const auto evidence = any_evidence();
  const auto state = conclude(any_job(), evidence, now).verdict.state;
  RC_ASSERT(has_ended(state));
  RC_ASSERT((state == RunState::completed) ==
            (claims_success(evidence) && !was_cut_short(evidence.record)));
}

RC_GTEST_PROP(VerdictProperty, AWorkerLostWithoutAWordIsUnknown, ()) {
  auto evidence = any_evidence();
  auto& record = evidence.record;
  record.end = one_of<std::optional<WorkerEnd>>(
      {std::nullopt, WorkerEnd{.signal = 9},
       WorkerEnd{.stopped = StopCause::interrupted, .exit_code = 0}});
  record.agent.result.reset();
  if (record.kind != WorkerKind::agent) {
    evidence.marker.reset();  // An agent's marker would be the model's word, which does not count.
  }
  RC_PRE(!was_cut_short(record));
  RC_ASSERT(conclude(any_job(), evidence, now).verdict.state == RunState::unknown_exit);
}

RC_GTEST_PROP(VerdictProperty, NothingIsPaidForAgainUnlessItFailedOrWasAskedFor, ()) {
  const auto job = any_job();
  const auto evidence = any_evidence();
  const auto finish = conclude(job, evidence, now);
  const auto& verdict = finish.verdict;
  if (finish.is_void) {
    RC_ASSERT(evidence.record.end.value().refusal.has_value());
  } else if (finish.retry_at) {
    RC_ASSERT(job.tries < job.max_attempts && !was_cut_short(evidence.record));
    const bool asked_for = verdict.state == RunState::unknown_exit && job.spec.retry_lost;
    const bool may_pass = verdict.state == RunState::failed && verdict.exit_code != 2;
    RC_ASSERT(asked_for || may_pass);
  }
}

RC_GTEST_PROP(VerdictProperty, ARefusedRunHasCostNothing, ()) {
  const auto job = any_job();
  const auto evidence = any_evidence();
  const auto finish = conclude(job, evidence, now);
  RC_ASSERT(finish.usage.turns == evidence.record.meter.value_or(Meter{}).usage.turns);
  if (finish.verdict.state == RunState::refused && !finish.retry_at) {
    RC_ASSERT(!job.spent && finish.usage.turns == 0);
  }
}

RC_GTEST_PROP(VerdictProperty, OnlyTheIntactFilesOfASuccessAreApplied, ()) {
  const auto evidence = any_evidence();
  const auto finish = conclude(any_job(), evidence, now);
  RC_ASSERT(finish.layer.has_value() == evidence.layered);
  if (finish.layer == ChangeIntent::apply) {
    RC_ASSERT(finish.verdict.state == RunState::completed && !evidence.rebooted);
  }
}

RC_GTEST_PROP(VerdictProperty, TheWaitForARetryDoublesUpToADay, ()) {
  Assignment job{.tries = between(1, 80), .max_attempts = 100};
  job.spec.retry_delay = one_of<Duration>({1ms, 1s, 1min, 1h}) * between(0, 24);
  const auto wait = [&] {
    return retry_time({.state = RunState::failed, .exit_code = 1}, job, now).value() - now;
  };
  const Duration earlier = wait();
  ++job.tries;
  RC_ASSERT(wait().count() == std::min<Duration>(2 * earlier, 24h).count());
}

}  // namespace
}  // namespace troupe::properties
