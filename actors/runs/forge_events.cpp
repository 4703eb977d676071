#include "actors/runs/forge_events.hpp"

#include <fmt/core.h>

namespace troupe::runs {
namespace {

bool has_same_work(const SubjectRun& run, const RunSpec& wanted) {
  if (!wanted.hosted || run.repository != wanted.hosted->repository.full_name) {
    return false;
  }
  return wanted.command ? run.command == wanted.command->text()
                        : wanted.flow && run.flow == wanted.flow;
}

}  // namespace

bool is_delivery_due(int tries, Instant due_at, Instant now) { return tries == 0 || due_at <= now; }

void decide_delivery(Delivery& delivery, const DecideDelivery& decision,
                     const std::optional<RunId>& fired_before) {
  delivery.trials = decision.trials;
  if (decision.event) {
    const auto& subject = decision.event->subject;
    delivery.subject = fmt::format("{}#{}", subject.repository.full_name, subject.number);
  }
  auto ignored = decision.ignored;
  if (fired_before) {
    ignored = {IgnoreReason::duplicate,
               "the same event has already gone to run " + fired_before->text};
  }
  if (ignored) {
    delivery.decision = DeliveryDecision::ignored;
    delivery.reason = ignored->reason;
    delivery.message = ignored->message;
  } else {
    delivery.decision = DeliveryDecision::fired;
    delivery.message.clear();  // It said why the delivery was postponed.
    delivery.trigger = decision.run.value().origin.trigger;
  }
}

bool tells_labels(const ForgeEvent& event) {
  return event.type == EventType::label || event.change == PullChange::opened ||
         event.change == PullChange::relabelled;
}

std::optional<RunId> run_to_join(std::span<const SubjectRun> oldest_first, const RunSpec& wanted) {
  for (const auto& run : oldest_first) {
    const bool waits = run.state == RunState::queued || run.state == RunState::held;
    if (waits && !run.has_begun && has_same_work(run, wanted)) {
      return run.id;
    }
  }
  return std::nullopt;
}

std::optional<Hold> hourly_limit_hold(const RunId& run, std::span<const Instant> admissions,
                                      Instant now) {
  if (std::ssize(admissions) < max_runs_an_hour) {
    return std::nullopt;
  }
  const Instant free_at = admissions[max_runs_an_hour - 1] + std::chrono::hours(1);
  if (free_at <= now) {
    return std::nullopt;
  }
  return Hold{run,
              fmt::format("there have been {} runs here within an hour; this one starts at {}",
                          max_runs_an_hour, format_instant(free_at)),
              Reason::issue_rate_limit, free_at};
}

}  // namespace troupe::runs
