#include "actors/runs/execs.hpp"

#include <utility>

#include <fmt/core.h>

namespace troupe::runs {
namespace {

constexpr std::size_t max_journalled_command = 500;

// What was done to an attempt is part of its run's timeline.
void journal_exec(ExecUpdate& update, EventKind kind, const std::string& what) {
  const auto& request = update.receipt.request;
  Event event{.kind = kind, .message = request.id + ' ' + what};
  if (request.attempt) {
    event.run = request.attempt->run;
    event.attempt = request.attempt->number;
  }
  update.journal.push_back(std::move(event));
}

}  // namespace

Result<Done> check_repetition(const ExecRequest& again, const ExecRequest& stored) {
  const bool same_target = again.attempt && stored.attempt
                               ? again.attempt->number == stored.attempt->number &&
                                     stored.attempt->run.text.starts_with(again.attempt->run.text)
                               : again.attempt == stored.attempt;
  if (same_target && again.node == stored.node && again.argv == stored.argv &&
      again.timeout == stored.timeout) {
    return Done{};
  }
  return fail(Fault::request_conflict,
              fmt::format("the id {} belongs to an exec with other arguments, another timeout or "
                          "another target; repeat that request exactly, or choose a new id",
                          again.id));
}

Result<AttemptId> running_attempt(const RunRecord& run, int number, const std::string& node) {
  const auto latest = run.attempts.empty() ? 0 : run.attempts.back().number;
  const auto subject = fmt::format("attempt {} of run {}", number, run.id.text);
  if (number < latest) {
    return fail(Fault::stale_generation,
                fmt::format("{} is over, and the run is at attempt {}", subject, latest));
  }
  if (number > latest || run.attempts.empty()) {
    return fail(Fault::generation_conflict,
                fmt::format("{} has not begun; the run has had {}", subject, latest));
  }
  if (const auto state = run.attempts.back().state; state != RunState::running) {
    return fail(Fault::not_running, fmt::format("{} is {}", subject, name_of(state)));
  }
  if (!node.empty() && run.attempts.back().node != node) {
    return fail(Fault::not_running, fmt::format("{} is on another node", subject));
  }
  return AttemptId{run.id, latest};
}

Result<Done> check_room_for_exec(int open_execs) {
  if (open_execs >= max_open_execs) {
    return fail(Fault::conflict, fmt::format("{} execs are open already; `troupe execs` lists them",
                                             max_open_execs));
  }
  return Done{};
}

ExecUpdate ask_exec(ExecKey key, ExecRequest request, const std::string& asked_by,
                    const std::string& command, Instant now) {
  ExecUpdate update{{.key = std::move(key),
                     .request = std::move(request),
                     .asked_by = asked_by,
                     .created_at = now,
                     .deadline = now + approval_timeout},
                    now};
  journal_exec(update, EventKind::exec_asked,
               fmt::format("by {}: {:.{}}{}", asked_by, command, max_journalled_command,
                           command.size() > max_journalled_command ? "..." : ""));
  return update;
}

void decide_exec(ExecUpdate& update, const ExecRuling& ruling, const std::string& boot_id) {
  auto& receipt = update.receipt;
  if (receipt.outcome.state != ExecState::waiting) {
    return;
  }
  receipt.ruling = ruling;
  journal_exec(update, EventKind::exec_decided,
               fmt::format("{} by {}", name_of(ruling.decision), ruling.by));
  if (ruling.decision == ExecDecision::deny) {
    finish_exec(update, {.state = ExecState::denied, .message = "denied by " + ruling.by});
  } else if (ruling.decision == ExecDecision::expired) {
    finish_exec(update, {.state = ExecState::denied,
                         .message = "expired: nobody approved it within " +
                                    format_duration(approval_timeout)});
  } else {
    receipt.outcome.state = ExecState::running;
    receipt.deadline = update.now + receipt.request.timeout;
    receipt.boot_id = boot_id;
  }
}

void expire_exec(ExecUpdate& update) {
  if (update.receipt.deadline <= update.now) {
    decide_exec(update, {ExecDecision::expired, "the node"}, "");
  }
}

void cancel_exec(ExecUpdate& update, const std::string& by) {
  auto& receipt = update.receipt;
  if (receipt.ended_at || receipt.cancelled_by) {
    return;
  }
  receipt.cancelled_by = by;
  journal_exec(update, EventKind::exec_cancelling, "by " + by);
  if (receipt.outcome.state == ExecState::waiting) {
    finish_exec(update, {.state = ExecState::cancelled, .message = "cancelled by " + by});
  }
}

void finish_exec(ExecUpdate& update, const ExecOutcome& outcome) {
  if (update.receipt.ended_at) {
    return;
  }
  update.receipt.outcome = outcome;
  update.receipt.ended_at = update.now;
  journal_exec(update, EventKind::exec_finished,
               fmt::format("{}: {}", name_of(outcome.state),
                           outcome.exit_code ? fmt::format("exit code {}", *outcome.exit_code)
                                             : outcome.message));
}

void lose_exec(ExecUpdate& update) {
  const bool began = update.receipt.outcome.state == ExecState::running;
  finish_exec(update, {.state = began ? ExecState::unknown_exit : ExecState::denied,
                       .output_lost = began,
                       .message = "the node " + update.receipt.request.node + " was lost"});
}

}  // namespace troupe::runs
