#include "app/cli/text/run_text.hpp"

#include <algorithm>

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include "app/api/run_json.hpp"
#include "app/api/run_rules.hpp"
#include "app/cli/text/family_text.hpp"
#include "app/cli/text/run_table.hpp"
#include "app/cli/text/table.hpp"
#include "app/text/figures.hpp"
#include "drivers/posix/printable.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/network_advice.hpp"

namespace troupe {
namespace {

std::string duration_text(Duration span) {
  const std::chrono::duration<double> seconds = span;
  return seconds.count() < 60 ? fmt::format("{:.1f}s", seconds.count()) : console::span_text(span);
}

std::string provider_trouble(const RunRecord& run) {
  return run.attempts.empty() ? "" : printable_line(run.attempts.back().waiting);
}

std::string usage_text(const Usage& usage) {
  if (usage.turns == 0) {
    return "";
  }
  return fmt::format("{} turns, {} tokens in, {} out, {}", usage.turns, usage.input_tokens,
                     usage.output_tokens, "cost " + cost_text(usage));
}

std::string summary_text(const RunRecord& run, const std::filesystem::path& state) {
  Table facts{
      {"run", run.id.text},
      {"title", run.title},
      {"state", outcome_text(run.state, run.verdict)},
      {"waiting", provider_trouble(run)},
      {"trigger", run.origin.trigger.value_or("")},
      {"parent", run.lineage.parent.value_or(RunId{}).text},
      {"continues", run.continues.value_or(RunId{}).text},
      {"continued by", run.continued_by.value_or(RunId{}).text},
      {"driver", run.driver},
      {"model", run.model.value_or("")},
      {run.command ? "command" : "flow", work_text(run)},
      {"folder", run.folder.value_or("")},
      {"about", run.hosted ? fmt::format("{} {}{}", run.hosted->forge.text, run.hosted->repository,
                                         run.about ? fmt::format("#{}", run.about->number) : "")
                           : ""},
      {"took", took_text(run)},
      {"usage", usage_text(total_usage(run))},
      {"with its family", usage_text(run.family_usage.value_or(Usage{}))}};
  for (const auto& attempt : run.attempts) {
    facts.push_back({fmt::format("attempt {}", attempt.number),
                     AttemptFolder(state, {run.id, attempt.number}).root()});
  }
  std::erase_if(facts, [](const auto& row) { return row.back().empty(); });
  return render(facts);
}

}  // namespace

std::string time_text(Instant instant, bool as_age) {
  return as_age ? console::span_text(wall_time() - instant) : local_time(instant);
}

std::string took_text(const RunRecord& run) {
  if (run.attempts.empty()) {
    return "";
  }
  const auto took =
      run.attempts.back().ended_at.value_or(wall_time()) - run.attempts.front().started_at;
  return duration_text(took);
}

std::string spent_text(const RunHistory& history) {
  const auto& run = history.run;
  if (run.attempts.empty() || !run.ended_at) {
    return "";
  }
  auto ended_at = *run.ended_at;
  for (const auto& member : history.members) {
    ended_at = std::max(ended_at, member.ended_at.value_or(ended_at));
  }
  const auto took = "Took " + duration_text(ended_at - run.attempts.front().started_at);
  const auto usage = run.family_usage.value_or(total_usage(run));
  if (usage.turns == 0) {
    return took + ", and called no model through Troupe.";
  }
  return fmt::format("{}, and cost {} for {} turn{}.", took,
                     usage.cost_usd ? console::cost_text(usage) : "an unknown amount", usage.turns,
                     usage.turns == 1 ? "" : "s");
}

std::string local_time(Instant instant) {
  return cctz::format("%Y-%m-%d %H:%M:%S", instant, cctz::local_time_zone());
}

std::string outcome_text(RunState state, const std::optional<Verdict>& verdict) {
  std::string text(name_of(state));
  if (verdict && name_of(verdict->reason) != text) {
    text += fmt::format(" ({})", name_of(verdict->reason));
  }
  // A question has lines of its own.
  if (verdict && !verdict->message.empty() && verdict->reason != Reason::question) {
    text += ": " + verdict->message.substr(0, verdict->message.find(before_setup_log));
  }
  return printable_line(text);
}

std::string cost_text(const Usage& usage) {
  return usage.cost_usd ? console::money_text(*usage.cost_usd) +
                              (usage.estimated ? " (in part estimated)" : "")
                        : "unknown";
}

std::string changes_text(const RunRecord& run) {
  const auto& [state, files, withheld, conflicts, hidden, branch, other_branches, pull_request,
               fate, draft, message, unlisted] = run.changes;
  const bool exist = state != ChangeState::pending && state != ChangeState::none;
  if (!exist && withheld.empty() && hidden.empty() && message.empty()) {
    return "";
  }
  auto text = fmt::format("changes: {}{}{}\n", name_of(state), message.empty() ? "" : "; ",
                          printable_line(message)) +
              list_line("files", files, unlisted.files) +
              list_line("conflicts", conflicts, unlisted.conflicts) +
              list_line("withheld", withheld, unlisted.withheld) +
              list_line("hidden from the job", hidden, unlisted.hidden);
  if (branch) {
    text += list_line("commits", {*branch});
  }
  text += list_line("other branches", other_branches);
  if (pull_request) {
    text += list_line(draft ? "draft" : "pull request",
                      {*pull_request + (fate ? fmt::format(" ({})", name_of(*fate)) : "")});
  }
  if (exist && (run.layer || !files.empty() || !withheld.empty())) {
    text += fmt::format("  see `troupe diff {}`", run.id.text);
    if (state == ChangeState::applied || is_kept_back(run.changes)) {
      text += fmt::format(" and `troupe {} {}`", state == ChangeState::kept ? "apply" : "undo",
                          run.id.text);
    }
    text += '\n';
  }
  if (!withheld.empty()) {
    text +=
        "  `git apply` takes withheld changes from the diff; `allowChanges` lets protected ones "
        "arrive\n";
  }
  return text;
}

std::string continuation_text(const RunRecord& run) {
  if (run.verdict && run.verdict->reason == Reason::question) {
    return "question:\n" + printable(run.verdict->message) + '\n' +
           (run.awaits_answer ? fmt::format("answer it with `troupe continue {0} --task ANSWER`, "
                                            "or drop it with `troupe cancel {0}`\n",
                                            run.id.text)
                              : "");
  }
  return is_left_unfinished(run)
             ? fmt::format("`troupe continue {}` goes on with its work\n", run.id.text)
             : "";
}

std::string hosts_text(const RunRecord& run) {
  const auto [refused, line] = network_advice(run.network.value_or(Network{}), refused_hosts(run));
  return (refused.empty() ? "" : "the job was refused these hosts: " + refused + '\n') +
         (line.empty() ? "" : "to allow them, give the run\n  " + line + '\n');
}

std::string event_text(const Event& event) {
  std::string text(name_of(event.kind));
  if (event.attempt) {
    text += fmt::format(" #{}", *event.attempt);
  }
  if (event.state && event.reason && event.kind != EventKind::held) {
    text += ": " + outcome_text(*event.state, Verdict{*event.state, *event.reason, event.message});
  } else if (!event.message.empty()) {
    text += ": " + printable_line(event.message);
  }
  return text;
}

std::string history_text(const RunDetails& history, std::optional<int> width) {
  Table timeline;
  for (const auto& event : history.timeline) {
    const auto by = event.by ? fmt::format(" [{}]", name_of(*event.by)) : "";
    timeline.push_back({local_time(event.at),
                        event_text(event) + (event.who.empty() ? "" : ", by " + event.who) + by});
  }
  auto text = summary_text(history.run, history.state) + follow_ups_text(history) +
              changes_text(history.run) + hosts_text(history.run) + continuation_text(history.run);
  if (auto family = history.members; !family.empty()) {
    family.push_back(history.run);
    text += '\n' + runs_text(family, width);
  }
  text += '\n' + render(timeline);
  if (history.report) {
    text += '\n' + printable(*history.report);
  }
  return text;
}

}  // namespace troupe
