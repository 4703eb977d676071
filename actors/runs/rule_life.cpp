#include "actors/runs/rule_life.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

namespace troupe::runs {
namespace {

bool is_outage(Reason reason) {
  switch (reason) {
    case Reason::provider_error:
    case Reason::rate_limited:
    case Reason::forge_unavailable:
    case Reason::node_lost:
    case Reason::reboot:
    case Reason::low_memory:
    case Reason::low_disk: return true;
    default: return false;
  }
}

Score score_of_run(const RunRecord& run, const std::map<RunId, Reason>& failed_calls) {
  if (run.state == RunState::completed) {
    return Score::success;
  }
  const bool is_excused = run.state == RunState::skipped || run.state == RunState::cancelled ||
                          (run.verdict && is_outage(run.verdict->reason)) ||
                          (failed_calls.contains(run.id) && is_outage(failed_calls.at(run.id)));
  return is_excused ? Score::neither : Score::failure;
}

}  // namespace

std::optional<SkippedRepository> why_skip(const std::string& rule, const RepositoryRun& wanted,
                                          const RuleStanding& standing) {
  const auto& hosted = wanted.run.spec.hosted.value();
  const auto& name = hosted.repository.full_name;
  if (standing.pause_cause) {
    return SkippedRepository{
        name, SkipReason::paused,
        fmt::format("the rule is paused there, since {}; `troupe resume --trigger {}` lifts that",
                    *standing.pause_cause, rule)};
  }
  if (standing.open_run) {
    return SkippedRepository{name, SkipReason::run_open,
                             fmt::format("run {} is still at work there", standing.open_run->text)};
  }
  if (standing.open_pull && hosted.while_open == WhileOpen::skip && !wanted.refusal) {
    return SkippedRepository{name, SkipReason::pull_request_open,
                             "the rule's pull request is still open: " + standing.open_pull->url};
  }
  return std::nullopt;
}

std::optional<std::string> branch_to_build_on(const HostedRepository& hosted,
                                              const std::optional<OwnPull>& open_pull) {
  return open_pull && hosted.while_open == WhileOpen::update ? std::optional(open_pull->branch)
                                                             : std::nullopt;
}

std::optional<PreviousRun> as_previous_run(const RunRecord& run, const std::string& report) {
  if (run.state == RunState::skipped || !run.verdict || !run.ended_at) {
    return std::nullopt;
  }
  return PreviousRun{run.id, *run.ended_at, *run.verdict, report, run.changes.pull_request};
}

Score score_of(const RunHistory& family, const std::map<RunId, Reason>& failed_calls,
               bool is_undelivered) {
  const auto& root = family.run;
  if (is_undelivered && root.state == RunState::completed) {
    return Score::failure;
  }
  if (root.state != RunState::completed || !root.loop ||
      root.loop->state != LoopState::incomplete) {
    return score_of_run(root, failed_calls);
  }
  const auto has_failed = [&](const RunRecord& run) {
    return score_of_run(run, failed_calls) == Score::failure;
  };
  return std::ranges::any_of(family.members, has_failed) ? Score::failure : Score::neither;
}

int failures_after(int failures, Score score) {
  return score == Score::success ? 0 : failures + (score == Score::failure ? 1 : 0);
}

std::optional<std::string> why_pause(const RuleStanding& standing) {
  if (standing.pause_cause) {
    return std::nullopt;
  }
  if (standing.failures >= setbacks_before_pause) {
    return fmt::format("its last {} runs failed", setbacks_before_pause);
  }
  const auto latest = standing.fates | std::views::take(setbacks_before_pause);
  if (std::ranges::count(latest, PullFate::closed) == setbacks_before_pause) {
    return fmt::format("its last {} pull requests were closed unmerged", setbacks_before_pause);
  }
  return std::nullopt;
}

// The longer a pull request has been left alone, the less often it is worth a call. A closed one
// is watched for a while, since people reopen it or explain themselves afterwards.
std::optional<Instant> next_check(const OwnPull& pull, Instant now) {
  using namespace std::chrono_literals;
  const Duration age = now - pull.changed_at;
  if (pull.fate == PullFate::open) {
    return now + std::clamp<Duration>(age / 4, 15s, 15min);
  }
  if (pull.fate == PullFate::closed && age < std::chrono::days(7)) {
    return now + std::max<Duration>(age, 1min);
  }
  return std::nullopt;
}

// A merge cannot be undone, so other news after one is older than it.
bool apply_news(OwnPull& pull, const PullNews& news, Instant now) {
  if (pull.fate == PullFate::merged) {
    return false;
  }
  pull.remarks = news.remarks.value_or(pull.remarks);
  if (std::exchange(pull.fate, news.fate) == news.fate) {
    return false;
  }
  pull.changed_at = now;
  pull.check_at = next_check(pull, now);
  return true;
}

bool is_new_pull(const std::optional<OwnPull>& known, const RunId& run) {
  return !known || (known->fate != PullFate::open && known->opened_by != run);
}

}  // namespace troupe::runs
