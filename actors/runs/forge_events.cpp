#include "actors/runs/forge_events.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/text/strings.hpp"

namespace troupe::runs {

bool is_delivery_due(int tries, Instant due_at, Instant now) { return tries == 0 || due_at <= now; }

void decide_delivery(Delivery& delivery, const DecideDelivery& decision,
                     const std::optional<Ignored>& repeat) {
  delivery.trials = decision.trials;
  if (decision.event) {
    const auto& subject = decision.event->subject;
    delivery.repository = subject.repository.full_name;
    delivery.subject = subject.repository.full_name +
                       (decision.event->has_subject() ? fmt::format("#{}", subject.number) : "");
  }
  const auto& ignored = repeat ? repeat : decision.ignored;
  if (!repeat && ignored && !decision.cancellations.empty()) {
    delivery.decision = DeliveryDecision::stopped;
    delivery.message = decision.cancellations.front().cause;
    delivery.run = decision.cancellations.front().run;
  } else if (ignored) {
    delivery.decision = DeliveryDecision::ignored;
    delivery.reason = ignored->reason;
    delivery.message = ignored->message;
  } else {
    delivery.decision = DeliveryDecision::fired;
    delivery.message.clear();  // It said why the delivery was postponed.
    delivery.trigger = decision.run ? decision.run->origin.trigger : delivery.trigger;
  }
}

bool tells_labels(const ForgeEvent& event) {
  return event.type == EventType::label ||
         (event.type == EventType::pull_request && event.change == SubjectChange::opened) ||
         event.change == SubjectChange::relabelled;
}

std::vector<RunId> runs_that_wait(std::span<const SubjectRun> oldest_first) {
  std::vector<RunId> waiting;
  for (const auto& run : oldest_first) {
    if ((run.state == RunState::queued || run.state == RunState::held) && !run.has_begun) {
      waiting.push_back(run.id);
    }
  }
  return waiting;
}

// A run that several events want is no longer stopped by taking off the label of one.
std::optional<RunSpec> joined_spec(RunSpec waiting, const RunSpec& wanted) {
  auto& about = waiting.about.value();
  const auto& other = wanted.about.value();
  const bool has_same_work = wanted.command ? waiting.command == wanted.command
                                            : wanted.flow && waiting.flow == wanted.flow;
  // A continuation would not read the event, so it gets a comment as a message instead.
  if (!has_same_work || waiting.first_limits || waiting.hosted != wanted.hosted ||
      about.status != other.status || about.for_stranger != other.for_stranger) {
    return std::nullopt;
  }
  about.labels = about.labels == other.labels ? about.labels : NeededLabels{};
  about.was_closed = other.was_closed;
  about.commit = other.commit;
  return waiting;
}

std::optional<Ignored> over_stranger_limit(const StrangerUse& use, const BudgetCharge& charge,
                                           const Budgets& budgets) {
  constexpr int runs_each = 3;
  constexpr int runs_in_all = 10;
  constexpr int shares = 5;
  constexpr double rounding = 1e-9;
  if (use.own_runs >= runs_each || use.all_runs >= runs_in_all) {
    return Ignored{
        IgnoreReason::stranger_limit,
        fmt::format("strangers get {} runs an hour each, and {} in all", runs_each, runs_in_all)};
  }
  for (const auto& [window, budget] : budgets) {
    const auto& used = use.charged.at(window);
    if ((charge.starts > 0 && budget.starts &&
         (used.starts + charge.starts) * shares > *budget.starts) ||
        (charge.usd > 0 && budget.usd && used.usd + charge.usd > *budget.usd / shares + rounding)) {
      return Ignored{IgnoreReason::stranger_limit,
                     fmt::format("the strangers' fifth of the {} budget has no room for this run",
                                 name_of(window))};
    }
  }
  return std::nullopt;
}

std::optional<Ignored> over_max_rounds(int rounds, int max_rounds) {
  if (rounds < max_rounds) {
    return std::nullopt;
  }
  return Ignored{IgnoreReason::max_rounds,
                 fmt::format("`maxRounds` is {}, and no person has asked for more", max_rounds)};
}

std::optional<std::string> why_unwanted(const RunSubject& about, const Item& now, bool has_begun) {
  const bool is_merged = now.fate == PullFate::merged;
  if (!about.was_closed && now.fate != PullFate::open && !(is_merged && has_begun)) {
    return fmt::format("the {} was {}",
                       about.subject.kind == SubjectKind::issue ? "issue" : "pull request",
                       name_of(now.fate));
  }
  const auto is_gone = [&](const std::string& label) {
    return std::ranges::count(now.labels, reading::lower_case(label), reading::lower_case) == 0;
  };
  const auto& [any, all] = about.labels;
  if (std::ranges::any_of(all, is_gone) || (!any.empty() && std::ranges::all_of(any, is_gone))) {
    return "the label was taken off";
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
