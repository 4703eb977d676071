#include "app/cli/text/run_table.hpp"

#include <fmt/format.h>

#include "app/api/run_rules.hpp"
#include "app/cli/text/family_text.hpp"
#include "app/cli/text/run_text.hpp"
#include "app/cli/text/table.hpp"
#include "app/text/figures.hpp"

namespace troupe {
namespace {

// The family's outcome is shown in preference to how its root's worker ended.
std::string reason_text(const RunRecord& run) {
  if (!run.attempts.empty() && !run.attempts.back().waiting.empty()) {
    return "waiting for its provider";
  }
  if (is_blocked_by_check(run)) {
    return "blocked by its check";
  }
  if (run.loop && run.checks && !run.loop->has_reviews() && run.loop->outcomes.empty() &&
      run.loop->state == LoopState::running) {
    return "being checked";
  }
  if (run.state == RunState::running && run.setup &&
      run.setup->rerun.value_or(run.setup->state) == SetupState::building) {
    return "setting up";
  }
  if (run.loop) {
    return fmt::format("loop {}", name_of(run.loop->state));
  }
  if (!run.children.empty() && run.changes.state == ChangeState::pending) {
    return "family at work";
  }
  if (run.state == RunState::completed && run.verdict &&
      (run.verdict->reason == Reason::stop || run.verdict->reason == Reason::exit)) {
    return "";
  }
  const auto until = run.held_until ? " until " + local_time(*run.held_until) : "";
  return run.verdict ? std::string(name_of(run.verdict->reason)) + until : "";
}

// A folder goes by its last part where room is short.
std::string where_text(const RunRecord& run, bool is_brief) {
  const auto place = place_text(run);
  return is_brief && !run.hosted ? place.substr(place.rfind('/') + 1) : place;
}

std::string pull_request_text(const RunRecord& run) {
  const auto address = run.changes.pull_request.value_or("");
  return address.empty() || run.lineage.role != Role::root
             ? ""
             : '#' + address.substr(address.rfind('/') + 1);
}

std::string title_text(const RunRecord& run) {
  const auto work = work_text(run);
  const bool is_part = run.lineage.role != Role::root && run.lineage.role != Role::child;
  return is_part || run.title.empty() ? work : work + (work.empty() ? "" : ": ") + run.title;
}

}  // namespace

std::string runs_text(const std::vector<RunRecord>& runs, std::optional<int> width) {
  const std::vector<console::Column> columns{
      {"ID", 2, 30},           {"STATE", 5, 15},
      {"REASON", 6, 24, 5},    {width ? "AGE" : "CREATED", 3, 19, 2, true},
      {"TOOK", 4, 7, 7, true}, {"COST", 4, 9, 0, true},
      {"TRIGGER", 7, 16, 6},   {"DRIVER", 6, 16, 8},
      {"WHERE", 5, 24, 1},     {"PR", 2, 7, 3},
      {"TITLE", 16, 40}};
  Table table;
  for (const auto& [row, indent] : as_families(runs)) {
    const auto& run = *row;
    const bool is_brief = width.has_value();
    table.push_back({indent + run.id.text.substr(0, is_brief ? 8 : std::string::npos),
                     std::string(name_of(run.state)), reason_text(run),
                     time_text(run.created_at, is_brief), took_text(run),
                     console::cost_text(run.family_usage.value_or(total_usage(run))),
                     run.origin.trigger.value_or(""), run.driver, where_text(run, is_brief),
                     pull_request_text(run), title_text(run)});
  }
  return render(columns, std::move(table), width);
}

}  // namespace troupe
