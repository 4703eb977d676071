#include "app/console/layout/answers.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "app/api/run_rules.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_printed_lines = 20;

// A worker that leaves no report may have printed its answer.
std::string words_of(const OpenedRun& detail) {
  if (detail.report && !trimmed(*detail.report).empty()) {
    return *detail.report;
  }
  const auto& entries = detail.activity;
  std::string printed;
  for (const auto& entry :
       entries | std::views::drop(entries.size() - std::min(entries.size(), max_printed_lines))) {
    printed += entry.kind == ActivityEntry::Kind::printed ? entry.text + '\n' : "";
  }
  return detail.run.state == RunState::completed ? printed : printed + detail.errors;
}

std::string follow_ups_of(const OpenedRun& detail) {
  std::string text;
  if (const auto cost = cost_text(detail.run.family_usage.value_or(total_usage(detail.run)));
      !cost.empty()) {
    text += ", cost " + cost;
  }
  const auto& changes = detail.run.changes;
  if (const auto files = changes.files.size() + changes.unlisted.files; files > 0) {
    text += fmt::format(", {} file{} {}", files, files == 1 ? "" : "s", name_of(changes.state));
  }
  if (const auto files = changes.withheld.size() + changes.unlisted.withheld; files > 0) {
    text += fmt::format(", {} withheld", files);
  }
  if (const auto& loop = detail.run.loop) {
    text += fmt::format(", loop {}", name_of(loop->state));
    for (const auto& review : loop->outcomes) {
      for (const auto& finding : findings_of(review)) {
        text += fmt::format("\n{}: {}", review.prompt, finding);
      }
    }
  }
  return text;
}

}  // namespace

std::string task_status(const OpenedRun& detail) {
  const auto member = std::ranges::find_if(detail.members, is_live);
  const auto& run = member != detail.members.end() ? *member : detail.run;
  auto text = fmt::format("run {} {}", run.id.text.substr(0, 8), name_of(run.state));
  if (run.lineage.role != Role::root) {
    return text + ' ' + work_or_title(run);
  }
  auto latest = detail.behind ? "its folder is held by run " + detail.behind->text.substr(0, 8)
                              : cause_text(run.state, run.verdict);
  for (const auto& [kind, words, call] : detail.activity) {
    if (run.state == RunState::running && kind != ActivityEntry::Kind::result &&
        kind != ActivityEntry::Kind::error && kind != ActivityEntry::Kind::told) {
      latest = words.substr(0, words.find('\n'));
    }
  }
  return latest.empty() ? text : text + ": " + latest;
}

std::optional<Answer> task_answer(const OpenedRun& detail) {
  if (const auto* manual = manual_run_in(detail)) {
    return Answer{
        .verdict = fmt::format("run {0} is manual_required: the driver \"{1}\" starts nothing. End "
                               "it with `troupe collect {0} --status completed`, or choose an "
                               "agent with `defaults.driver` in troupe.yaml",
                               manual->id.text, manual->driver),
        .good = false};
  }
  const auto& run = detail.run;
  if (is_live(run)) {
    return std::nullopt;
  }
  const auto cause = cause_text(run.state, run.verdict);
  const auto next_step = continuation_hint(run);
  const bool held_back =
      (run.changes.state == ChangeState::kept && !detail.run.changes.files.empty()) ||
      (run.loop && holds_changes_back(run.loop->state));
  return Answer{words_of(detail),
                fmt::format("run {} {}{}{}{}", run.id.text, name_of(run.state),
                            cause.empty() ? "" : " (" + cause + ')', follow_ups_of(detail),
                            next_step.empty() ? "" : "; " + next_step),
                (run.state == RunState::completed || run.state == RunState::skipped) && !held_back};
}

}  // namespace troupe::console
