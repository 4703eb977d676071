#include "app/cli/follow_run.hpp"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "app/api/run_json.hpp"
#include "app/api/run_rules.hpp"
#include "app/cli/live_steps.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/family_text.hpp"
#include "app/cli/text/run_text.hpp"
#include "drivers/json.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe::cli {
namespace {

// The end of the last attempt is not progress, since it is printed as the run's result.
bool is_progress(const std::vector<Event>& timeline, std::size_t index) {
  using enum EventKind;
  const auto kind = timeline[index].kind;
  if (kind == attempt_ended) {
    return index + 1 < timeline.size() && timeline[index + 1].kind == retry_scheduled;
  }
  return kind == held || kind == manual_required || kind == setup || kind == started ||
         kind == adopted || kind == provider_waiting || kind == provider_answered ||
         kind == retry_scheduled || kind == cancel_requested || kind == outbox_read;
}

// Prints what has happened since the last poll.
class ProgressPrinter {
 public:
  explicit ProgressPrinter(Records& records) : steps_(records) {}

  // Steps belong after the event that started their attempt, and before the one that ended it.
  void operator()(const RunHistory& seen) {
    const bool is_first = std::exchange(is_first_, false);
    for (; told_ < seen.timeline.size(); ++told_) {
      if (seen.timeline[told_].kind == EventKind::attempt_ended) {
        steps_.tell_new(seen.run, is_first);
      }
      if (is_progress(seen.timeline, told_)) {
        tell(fmt::format("run {} {}", seen.run.id.text, event_text(seen.timeline[told_])));
      }
    }
    steps_.tell_new(seen.run, is_first);
    if (std::exchange(behind_, seen.behind) != seen.behind) {
      tell(waiting_text(seen));
    }
    for (const auto& member : seen.members) {
      if (member.state != RunState::running) {
        steps_.tell_new(member, is_first);
      }
      if (member.state != RunState::queued &&
          std::exchange(states_[member.id], member.state) != member.state) {
        tell(fmt::format("  {} {} {} {}", name_of(member.lineage.role), member.id.text,
                         member.lineage.prompt.value_or(member.flow.value_or("run")),
                         outcome_text(member.state, member.verdict)));
      }
      steps_.tell_new(member, is_first);
    }
  }

 private:
  LiveSteps steps_;
  bool is_first_ = true;
  std::size_t told_ = 0;
  std::optional<RunId> behind_;
  std::map<RunId, RunState> states_;
};

void tell_next_step(const RunRecord& run, const std::filesystem::path& state) {
  const AttemptFolder folder(state, {run.id, run.attempts.back().number});
  tell(
      fmt::format("The driver \"{}\" starts nothing; --driver chooses one that does.\n"
                  "The prompt is in {}\nWhen the work is done, run:\n"
                  "  troupe collect {} --status completed",
                  run.driver, folder.prompt().string(), run.id.text));
}

Exit conclude(const RunDetails& history) {
  const auto& run = history.run;
  tell(fmt::format("run {} {}", run.id.text, outcome_text(run.state, run.verdict)));
  tell(follow_ups_text(history) + changes_text(run) + hosts_text(run) + continuation_text(run));
  tell(spent_text(history));
  if (const auto* waiting = manual_run_in(history)) {
    tell_next_step(*waiting, history.state);
    // A gate that still waits has not passed.
    return run.loop && run.loop->plan.gate ? Exit::unsuccessful : Exit::success;
  }
  if (run.loop && holds_changes_back(run.loop->state)) {
    return Exit::unsuccessful;
  }
  switch (run.state) {
    case RunState::completed:
      return is_kept_back(run.changes) && !run.awaits_answer ? Exit::unsuccessful : Exit::success;
    case RunState::skipped: return Exit::success;
    case RunState::refused: return Exit::refused;
    default: return Exit::unsuccessful;
  }
}

Result<WithJson<RunDetails>> show_progress(Records& records, const std::string& id, Until until,
                                           const std::function<Result<Done>()>& between_polls) {
  ProgressPrinter tell_progress(records);
  const auto settled = records.await_settled(id, until, [&](const RunHistory& seen) {
    tell_progress(seen);
    return between_polls();
  });
  return settled.and_then([&](const RunHistory& seen) {
    tell_progress(seen);
    tell_last_errors(records, seen.run);
    return records.details(seen.run.id.text);
  });
}

}  // namespace

Outcome follow_run(const Invocation& call, const std::string& id, Until until,
                   const std::function<Result<Done>()>& between_polls) {
  return Records::open(call)
      .and_then(
          [&](const auto& records) { return show_progress(*records, id, until, between_polls); })
      .map([&](const WithJson<RunDetails>& seen) {
        present(call, seen.json, seen.value.report.value_or(""));
        return conclude(seen.value);
      });
}

Outcome follow_runs(const Invocation& call, const std::vector<std::string>& ids,
                    const std::function<Result<Done>()>& between_polls) {
  const auto records = Records::open(call);
  if (!records) {
    return failure_of(records);
  }
  auto views = View::array();
  auto exit = Exit::success;
  for (const auto& id : ids) {
    const auto seen = show_progress(**records, id, Until::settled_or_manual, between_polls);
    if (!seen) {
      return failure_of(seen);
    }
    views.push_back(seen->json);
    if (!call.json) {
      present(call, {}, seen->value.report.value_or(""));
    }
    exit = conclude(seen->value) == Exit::success ? exit : Exit::unsuccessful;
  }
  present(call, views, "");
  return exit;
}

}  // namespace troupe::cli
