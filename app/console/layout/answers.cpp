#include "app/console/layout/answers.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_printed_lines = 20;

// A worker that leaves no report may have printed its answer.
std::string words_of(const RunDetail& detail) {
  if (!trimmed(detail.report).empty()) {
    return detail.report;
  }
  const auto& entries = detail.activity;
  std::string printed;
  for (const auto& entry :
       entries | std::views::drop(entries.size() - std::min(entries.size(), max_printed_lines))) {
    printed += entry.kind == ActivityEntry::Kind::printed ? entry.text + '\n' : "";
  }
  return detail.run.outcome.state == RunState::completed ? printed : printed + detail.errors;
}

const Run* manual_run_in(const RunDetail& detail) {
  const auto is_manual = [](const Run& run) {
    return run.outcome.state == RunState::manual_required;
  };
  const auto member = std::ranges::find_if(detail.members, is_manual);
  if (member != detail.members.end()) {
    return &*member;
  }
  return is_manual(detail.run) ? &detail.run : nullptr;
}

std::string follow_ups_of(const RunDetail& detail) {
  std::string text;
  if (const auto cost = cost_text(detail.family_usage.value_or(detail.run.usage)); !cost.empty()) {
    text += ", cost " + cost;
  }
  if (const auto files = detail.changes.files.size(); files > 0) {
    text +=
        fmt::format(", {} file{} {}", files, files == 1 ? "" : "s", name_of(detail.changes.state));
  }
  if (const auto files = detail.changes.withheld.size(); files > 0) {
    text += fmt::format(", {} withheld", files);
  }
  if (detail.run.loop) {
    text += fmt::format(", loop {}", name_of(*detail.run.loop));
  }
  for (const auto& review : detail.reviews) {
    for (const auto& finding : review.findings) {
      text += fmt::format("\n{}: {}", review.prompt, finding);
    }
  }
  return text;
}

}  // namespace

std::string task_status(const RunDetail& detail) {
  const auto member = std::ranges::find_if(detail.members, &Run::is_live);
  const auto& run = member != detail.members.end() ? *member : detail.run;
  auto text = fmt::format("run {} {}", run.id.substr(0, 8), name_of(run.outcome.state));
  if (run.role != Role::root) {
    return text + ' ' + run.work;
  }
  auto latest = detail.behind.empty() ? cause_text(run.outcome)
                                      : "its folder is held by run " + detail.behind.substr(0, 8);
  for (const auto& [kind, words] : detail.activity) {
    if (run.outcome.state == RunState::running && kind != ActivityEntry::Kind::result &&
        kind != ActivityEntry::Kind::error) {
      latest = words.substr(0, words.find('\n'));
    }
  }
  return latest.empty() ? text : text + ": " + latest;
}

std::optional<Answer> task_answer(const RunDetail& detail) {
  if (const auto* manual = manual_run_in(detail)) {
    return Answer{
        .verdict = fmt::format("run {0} is manual_required: the driver \"{1}\" starts nothing. End "
                               "it with `troupe collect {0} --status completed`, or choose an "
                               "agent with `defaults.driver` in troupe.yaml",
                               manual->id, manual->driver),
        .good = false};
  }
  const auto& run = detail.run;
  if (run.is_live()) {
    return std::nullopt;
  }
  const auto cause = cause_text(run.outcome);
  const bool held_back = (run.changes == ChangeState::kept && !detail.changes.files.empty()) ||
                         (run.loop && holds_changes_back(*run.loop));
  return Answer{words_of(detail),
                fmt::format("run {} {}{}{}", run.id, name_of(run.outcome.state),
                            cause.empty() ? "" : " (" + cause + ')', follow_ups_of(detail)),
                run.outcome.state == RunState::completed && !held_back};
}

}  // namespace troupe::console
