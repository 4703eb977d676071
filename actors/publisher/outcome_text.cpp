#include "actors/publisher/outcome_text.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "actors/publisher/check_text.hpp"
#include "actors/publisher/markdown_parts.hpp"

namespace troupe {
namespace {

std::string review_text(const LoopRecord& loop, PostedIn place) {
  std::vector<std::string> findings;
  std::vector<std::string> passed;
  for (const auto& outcome : loop.outcomes) {
    if (outcome.passing) {
      passed.push_back(outcome.prompt);
    }
    for (const auto* list : {&outcome.blockers, &outcome.faults}) {
      for (const auto& finding : *list) {
        if (auto line = outcome.prompt + ": " + finding; std::ranges::count(findings, line) == 0) {
          findings.push_back(std::move(line));
        }
      }
    }
  }
  const auto heading = fmt::format(
      "**Review:** {}{}{}{}.", name_of(loop.state),
      loop.rounds.empty() ? ""
                          : fmt::format(" after {} round{} of repairs", loop.rounds.size(),
                                        loop.rounds.size() == 1 ? "" : "s"),
      passed.empty() || findings.empty()
          ? ""
          : fmt::format("; no blocker from {}", fmt::join(passed, ", ")),
      loop.message.empty() ? "" : "; " + defused_line(loop.message));
  return findings.empty() ? heading + "\n\n" : list_of(heading, findings, place);
}

std::string cause_of_cancel(const RunHistory& family) {
  const auto events = std::views::reverse(family.timeline);
  const auto last = std::ranges::find_if(events, [](const Event& event) {
    return event.kind == EventKind::cancel_requested || event.kind == EventKind::requeued;
  });
  return last == events.end() || last->message.empty() ? "it was cancelled" : last->message;
}

std::string plain_cause(const RunHistory& family) {
  switch (family.run.state) {
    case RunState::cancelled: return cause_of_cancel(family);
    case RunState::timed_out: return "it ran out of time";
    case RunState::unknown_exit: return "the job was lost before it said how it had ended";
    default: return "the job failed";
  }
}

std::string duration_text(Duration took) {
  const auto seconds =
      std::max<std::int64_t>(std::chrono::round<std::chrono::seconds>(took).count(), 1);
  constexpr int most_seconds = 90;
  if (seconds <= most_seconds) {
    return fmt::format("{} second{}", seconds, seconds == 1 ? "" : "s");
  }
  return fmt::format("{} minutes", std::chrono::round<std::chrono::minutes>(took).count());
}

}  // namespace

std::string why_unfinished(const RunHistory& family) {
  constexpr std::size_t max_bytes = 500;
  const auto& run = family.run;
  std::string cause;
  if (run.state != RunState::completed) {
    cause = message_and_log(run).cause;
    cause = cause.empty() ? plain_cause(family) : cause;
  } else if (run.loop && run.loop->state == LoopState::blocked) {
    cause = is_blocked_by_check(run) ? run.loop->message : "its review has found faults";
  } else if (run.loop && run.loop->state == LoopState::incomplete) {
    cause = run.loop->message == "it was cancelled" ? cause_of_cancel(family) : run.loop->message;
  }
  return defused_line(start_of(cause, max_bytes));
}

SetupFailure message_and_log(const RunRecord& run) {
  const auto verdict = run.verdict.value_or(Verdict{});
  return verdict.reason == Reason::setup_failed ? parts_of_failure(verdict.message)
                                                : SetupFailure{verdict.message};
}

std::string note_of(const Changes& changes, PostedIn place) {
  return changes.message.empty() ? "" : line_of("Note: ", changes.message, place) + '\n';
}

// No review follows a check that has blocked the work.
std::string proof_text(const RunRecord& run, PostedIn place) {
  return check_text(run, place) +
         (run.loop && !is_blocked_by_check(run) ? review_text(*run.loop, place) : "");
}

std::string cost_text(const RunRecord& run) {
  constexpr double cent = 0.01;
  const auto usage = run.family_usage.value_or(total_usage(run));
  if (!usage.cost_usd) {
    return usage.turns == 0 ? "" : "an unknown cost";
  }
  return fmt::format("{}${:.{}f}", usage.estimated ? "about " : "", *usage.cost_usd,
                     *usage.cost_usd < cent ? 4 : 2);
}

// The reason of a failure is what the manual lists it under.
std::string footer_of(const RunHistory& family, const std::optional<std::string>& page_url) {
  const auto& run = family.run;
  auto end = run.ended_at;
  for (const auto& member : family.members) {
    end = std::max(end, member.ended_at);
  }
  const auto cost = cost_text(run);
  const bool has_failed = run.verdict && has_ended(run.state) && run.state != RunState::completed;
  const auto name = fmt::format("`{}`", run.id.text);
  const auto took = end && !run.attempts.empty();
  return fmt::format(
      "Troupe run {}{}{}{}{}.\n", page_url ? fmt::format("[{}]({})", name, *page_url) : name,
      run.flow ? fmt::format(", flow `{}`", *run.flow) : "",
      has_failed ? fmt::format(", `{}`", name_of(run.verdict->reason)) : "",
      took ? ". It took " + duration_text(*end - run.attempts.front().started_at) : "",
      took && !cost.empty() ? ", for " + cost : "");
}

}  // namespace troupe
