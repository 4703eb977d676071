#include "actors/worker/verdicts.hpp"

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "actors/forge_retry_delay.hpp"
#include "actors/overuse_text.hpp"

namespace troupe {
namespace {

constexpr int final_failure = 2;
constexpr int max_void_attempts = 100;  // This covers some six hours of a forge's outage.
constexpr Duration longest_backoff = std::chrono::hours(24);

bool is_success(const ExitMarker& marker) {
  return marker.exit_code.value_or(0) == 0 && marker.status.value_or("completed") == "completed";
}

// A status of the worker's own making is not repeated, since it may hold anything.
std::string wording(const ExitMarker& marker) {
  if (marker.exit_code.value_or(0) != 0 || !marker.status) {
    return "exit code " + std::to_string(marker.exit_code.value_or(0));
  }
  return from_name<RunState>(*marker.status) ? '"' + *marker.status + '"'
                                             : "something other than \"completed\"";
}

Verdict stopped(StopCause cause, const Meter& meter) {
  if (cause == StopCause::timeout && (meter.rate_limited || !meter.waiting.empty())) {
    return {RunState::timed_out, meter.rate_limited ? Reason::rate_limited : Reason::timeout,
            "it was waiting for its provider when its `timeout` was reached" +
                (meter.waiting.empty() ? "" : "; " + meter.waiting)};
  }
  if (cause == StopCause::timeout) {
    return {RunState::timed_out, Reason::timeout, "it ran for longer than its `timeout`"};
  }
  if (cause == StopCause::silence) {
    return {RunState::timed_out, Reason::silence,
            "it gave no sign of life for longer than its `silence`"};
  }
  return {RunState::cancelled, Reason::cancelled};
}

Verdict overused(const Overuse& overuse) {
  Verdict verdict{RunState::failed, Reason::memory_limit, describe(overuse), final_failure};
  if (overuse.resource == Resource::processes) {
    verdict.reason = Reason::process_limit;
  } else if (overuse.resource == Resource::disk) {
    verdict.reason = Reason::disk_limit;
    verdict.message +=
        "; its /tmp and HOME were deleted, and its stderr log ends with any files of its workspace "
        "that had to be deleted too";
  }
  return verdict;
}

Verdict judge_when(const WhenStop& stop) {
  if (stop.is_skip()) {
    return {RunState::skipped, Reason::nothing_to_do, "its `when` found nothing to do"};
  }
  std::string how = "could not be run";
  if (stop.exit_code) {
    how = "exited with code " + std::to_string(*stop.exit_code);
  } else if (stop.signal) {
    how = "was killed by signal " + std::to_string(*stop.signal);
  }
  return {RunState::failed, Reason::when_failed,
          "its `when` " + how + (stop.errors.empty() ? "" : ": ") + stop.errors, stop.exit_code,
          stop.signal};
}

Verdict agent_result(Reason reason, const std::string& message) {
  const int code = agent_exit_code(reason);
  // The runner gives these only before the agent has been set to work.
  const bool free = reason == Reason::command_unregistered || reason == Reason::config ||
                    reason == Reason::mcp_failed;
  const auto unsuccessful = free ? RunState::refused : RunState::failed;
  return {code == 0 ? RunState::completed : unsuccessful, reason, message, code};
}

Verdict lost(const Evidence& evidence, Reason reason, const std::string& how) {
  if (evidence.record.kind == WorkerKind::agent) {
    return {RunState::unknown_exit, reason, how + " before the agent had a result"};
  }
  if (!evidence.marker) {
    return {RunState::unknown_exit, reason, how + ", and there is no exit marker"};
  }
  auto verdict = judge(*evidence.marker);
  verdict.message = how + ", and " + verdict.message;
  return verdict;
}

Verdict exited(const Evidence& evidence, const WorkerEnd& end, int code) {
  const auto& marker = evidence.marker;
  if (evidence.record.kind == WorkerKind::agent) {
    return {RunState::failed, Reason::no_terminal_message, "the runner ended without a result", 1};
  }
  if (code != 0) {
    return {RunState::failed, Reason::exit, "it exited with code " + std::to_string(code), code};
  }
  if (evidence.record.kind == WorkerKind::detached) {
    return lost(evidence, Reason::no_marker, "the detached worker has ended");
  }
  if (!marker && end.left_running) {
    return {RunState::unknown_exit, Reason::left_running,
            "it exited with code 0 but left processes running, which were killed; if it only "
            "launches the real worker, set `behavior.detached` in its driver",
            code};
  }
  if (marker && !is_success(*marker)) {
    return {RunState::failed, Reason::marker,
            "it exited with code 0, but its exit marker says " + wording(*marker), code};
  }
  return {RunState::completed, Reason::exit, "", code};
}

// Describes a failed model call that the verdict does not mention, since it may explain the result.
std::string unmentioned_failure(const Verdict& verdict, const Meter& meter) {
  const auto& failure = meter.failure;
  if (meter.stop || (failure && failure->message == verdict.message)) {
    return "";
  }
  return failure && failure->reason != Reason::gateway_refused
             ? "its last model call failed: " + failure->message
             : meter.refusal;
}

// Lists what a person should know about the attempt besides its verdict.
std::vector<std::string> remarks_on(const Verdict& verdict, const Evidence& evidence) {
  const auto& record = evidence.record;
  std::vector remarks{unmentioned_failure(verdict, record.meter.value_or(Meter{}))};
  if (verdict.reason == Reason::provider_auth) {
    remarks.emplace_back(
        "correct the provider's key, and restart the node if that is in a variable");
  }
  const auto end = record.end.value_or(WorkerEnd{});
  if (end.overuse && end.overuse->resource == Resource::disk &&
      verdict.reason != Reason::disk_limit) {
    remarks.push_back(
        "the largest files that it wrote were deleted, as listed at the end of its stderr log, "
        "because " +
        describe(*end.overuse));
  }
  if (end.output_lost) {
    remarks.emplace_back("part of its output could not be written to the logs");
  }
  remarks.push_back(evidence.mounts_advice);
  remarks.push_back(evidence.briefing.note);
  std::erase(remarks, "");
  return remarks;
}

// Another attempt of a worker that failed after such a call would fail in the same way.
bool is_permanent(const std::optional<CallFailure>& failure) {
  return failure &&
         (failure->reason == Reason::provider_auth || failure->reason == Reason::provider_rejected);
}

// An agent that cannot read a conversation gives up before its first model call. A provider that
// cannot read it rejects that call.
bool has_failed_to_resume(const Verdict& verdict, const Evidence& evidence) {
  const auto usage = evidence.record.meter.value_or(Meter{}).usage;
  return evidence.briefing.resumes && evidence.record.pids.worker != 0 && usage.tokens() == 0 &&
         (verdict.reason == Reason::config || verdict.reason == Reason::no_terminal_message ||
          verdict.reason == Reason::provider_rejected);
}

// A message counts as given only if it is in a conversation that a later attempt would go on with.
void note_conversation(const Evidence& evidence, FinishAttempt& finish) {
  auto& verdict = finish.verdict;
  if (has_failed_to_resume(verdict, evidence)) {
    verdict = {RunState::failed, Reason::conversation_unusable,
               "the agent could not go on with the earlier conversation, and starts afresh: " +
                   verdict.message};
  } else if (finish.usage.turns > 0 || verdict.state == RunState::completed) {
    finish.messages_given = evidence.briefing.messages + evidence.record.agent.messages_taken;
  }
  finish.goes_on =
      verdict.reason == Reason::steered || verdict.reason == Reason::conversation_unusable;
  if (evidence.question && verdict.state == RunState::completed) {
    verdict = {RunState::completed, Reason::question, *evidence.question, verdict.exit_code};
  }
}

bool is_retried(const Verdict& verdict, const RunSpec& spec) {
  if (verdict.state == RunState::unknown_exit) {
    return spec.retry_lost;
  }
  return verdict.state == RunState::failed && !spec.checks && verdict.exit_code != 0 &&
         verdict.exit_code != final_failure;
}

}  // namespace

Verdict judge(const ExitMarker& marker) {
  const bool success = is_success(marker);
  return {success ? RunState::completed : RunState::failed, Reason::marker,
          "its exit marker says " + wording(marker), success ? 0 : marker.exit_code};
}

Verdict judge(const Evidence& evidence) {
  const auto& [kind, pids, sandboxed, agent, meter, end, when] = evidence.record;
  if (end && end->refusal) {
    const auto& [reason, message] = *end->refusal;
    return {reason == Reason::cancelled ? RunState::cancelled : RunState::refused, reason, message};
  }
  if (meter && meter->stop) {
    return {RunState::failed, *meter->stop, meter->message, agent_exit_code(*meter->stop)};
  }
  // An overuse counts after an interruption too, or a marker could vouch for files that were
  // deleted.
  if (end && end->overuse &&
      (end->stopped == StopCause::overuse || end->stopped == StopCause::interrupted)) {
    return overused(*end->overuse);
  }
  if (end && end->stopped && end->stopped != StopCause::interrupted) {
    auto verdict = stopped(*end->stopped, meter.value_or(Meter{}));
    verdict.exit_code = end->exit_code;
    verdict.signal = end->signal;
    return verdict;
  }
  if (when) {
    return judge_when(*when);
  }
  // An agent knows only a status, which may even be the gateway's own.
  if (agent.result == Reason::provider_error && meter && meter->failure) {
    return agent_result(meter->failure->reason, meter->failure->message);
  }
  if (agent.result) {
    return agent_result(*agent.result, agent.message);
  }
  if (!end && evidence.rebooted) {
    return lost(evidence, Reason::reboot, "the machine restarted");
  }
  if (!end || end->stopped) {
    return lost(evidence, Reason::keeper_lost, "its keeper was killed");
  }
  if (const auto signal = agent.signal ? agent.signal : end->signal) {
    auto verdict =
        lost(evidence, Reason::signal, "it was killed by signal " + std::to_string(*signal));
    verdict.signal = signal;
    return verdict;
  }
  return exited(evidence, *end, end->exit_code.value_or(1));
}

// The command could have written a marker, and may leave a server running, so only its end counts.
Verdict judge_command(Evidence evidence) {
  evidence.marker.reset();
  auto& end = evidence.record.end;
  if (end) {
    end->left_running = false;
  }
  auto verdict = judge(evidence);
  if (verdict.reason == Reason::signal && verdict.signal != SIGKILL) {
    verdict = {RunState::failed, Reason::exit,
               "it was killed by signal " + std::to_string(verdict.signal.value()), std::nullopt,
               verdict.signal};
  }
  return verdict;
}

Verdict judge_check(const Evidence& evidence, Role role) {
  auto verdict = judge_command(evidence);
  const auto check = evidence.check.value_or(CheckRun{});
  if (verdict.reason != Reason::exit && verdict.reason != Reason::timeout) {
    return verdict;
  }
  if (check.change && check.change->is_empty()) {
    return {RunState::skipped, Reason::nothing_to_do, "no change would be delivered"};
  }
  if (check.command.empty()) {
    return {RunState::completed, Reason::nothing_to_do, "the project has no check"};
  }
  const bool passed = verdict.state == RunState::completed;
  verdict.reason = passed ? Reason::check_passed : Reason::check_failed;
  verdict.state = passed || role == Role::check ? RunState::completed : RunState::failed;
  verdict.message = check.is_remembered ? "that is remembered from an earlier run on this commit"
                                        : verdict.message;
  return verdict;
}

std::optional<Instant> retry_time(const Verdict& verdict, const Assignment& job, Instant ended_at) {
  if (job.tries >= job.max_attempts || !is_retried(verdict, job.spec)) {
    return std::nullopt;
  }
  auto delay = job.spec.retry_delay;
  for (int earlier = 1; earlier < job.tries && delay < longest_backoff; ++earlier) {
    delay = std::min(delay * 2, longest_backoff);
  }
  return ended_at + delay;
}

FinishAttempt conclude(const Assignment& job, const Evidence& evidence, Instant now) {
  const auto& record = evidence.record;
  const auto meter = record.meter.value_or(Meter{});
  FinishAttempt finish{
      .attempt = job.attempt,
      .verdict = job.spec.checks ? judge_check(evidence, job.lineage.role) : judge(evidence),
      .ended_at = record.end ? record.end->at : now,
      .usage = meter.usage,
      .refused_hosts = meter.refused_hosts,
      .has_outbox = evidence.has_outbox && !job.spec.checks,
      .wants_check = evidence.wants_check,
      .check = job.lineage.role == Role::check ? evidence.check : std::nullopt};
  auto& verdict = finish.verdict;
  const auto remark = [&](const std::string& text) {
    verdict.message += (verdict.message.empty() ? "" : "; ") + text;
  };
  if (job.spec.review && verdict.state == RunState::completed) {
    verdict = {RunState::completed, Reason::declared};
  }
  note_conversation(evidence, finish);
  if (!finish.goes_on && (verdict.state != RunState::failed || !is_permanent(meter.failure))) {
    finish.retry_at = retry_time(verdict, job, finish.ended_at);
  }
  if (verdict.reason == Reason::forge_unavailable && job.attempt.number < max_void_attempts) {
    finish.is_void = true;
    finish.retry_at =
        finish.ended_at + forge_retry_delay(job.attempt.number - 1, evidence.retry_after);
  }
  if (verdict.state == RunState::refused && !finish.is_void &&
      (job.spent || meter.usage.turns > 0)) {
    verdict.state = RunState::failed;  // `refused` promises that the run cost nothing.
  }
  if (verdict.reason != Reason::question) {
    std::ranges::for_each(remarks_on(verdict, evidence), remark);
  }
  // The keeper syncs its record, but the job's files are synced only once a node has seen that.
  const bool completed = verdict.state == RunState::completed;
  finish.may_be_torn = completed && evidence.rebooted;
  if (finish.may_be_torn) {
    remark("the machine has restarted since, and may have torn its files, so check them");
  }
  if (evidence.layered) {
    finish.layer = completed && !finish.may_be_torn ? ChangeIntent::apply : ChangeIntent::keep;
  }
  if (record.pids.worker != 0) {
    finish.pids = record.pids;
  }
  return finish;
}

}  // namespace troupe
