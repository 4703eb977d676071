#include "app/cli/text/family_text.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "app/api/run_rules.hpp"
#include "app/cli/text/project_text.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe {
namespace {

using Offspring = std::map<RunId, std::vector<const RunRecord*>>;

void add_rows(const RunRecord& run, const std::string& indent, Offspring& offspring,
              std::vector<FamilyRow>& rows) {
  rows.push_back({&run, indent});
  auto& members = offspring[run.id];
  std::ranges::stable_sort(members, {}, [](const RunRecord* member) {
    return std::pair(member->created_at, member->attempts.empty()
                                             ? Instant::max()
                                             : member->attempts.front().started_at);
  });
  for (const auto* member : members) {
    add_rows(*member, indent + "  ", offspring, rows);
  }
}

std::string refusals_text(const RunRecord& run) {
  constexpr std::size_t shown = 10;
  std::string text;
  for (const auto& [file, reason, message] : run.refusals | std::views::take(shown)) {
    text += printable_line(fmt::format("refused {} of {} ({}): {}", file, run.id.text,
                                       name_of(reason), message)) +
            '\n';
  }
  if (run.refusals.size() > shown) {
    text += fmt::format("and {} more; see `troupe show {} --json`\n", run.refusals.size() - shown,
                        run.id.text);
  }
  return text;
}

std::string outcomes_text(const std::vector<PromptOutcome>& outcomes, bool is_over) {
  std::string text;
  for (const auto& outcome : outcomes) {
    const bool is_open = !is_over && &outcome == &outcomes.back();
    const char* otherwise = is_open ? "not through yet" : "did not pass";
    text += fmt::format("  {}: {}\n", outcome.prompt, outcome.passing ? "passed" : otherwise);
    for (const auto& finding : findings_of(outcome)) {
      text += "    - " + printable_line(finding) + '\n';
    }
  }
  return text;
}

std::string loop_text(const LoopRecord& loop) {
  auto text = printable_line(fmt::format("loop: {}{}{}", name_of(loop.state),
                                         loop.message.empty() ? "" : "; ", loop.message)) +
              '\n';
  for (const auto& [outcomes, repair] : loop.rounds) {
    text += outcomes_text(outcomes, true) + fmt::format("  repair: run {}\n", repair.text);
  }
  // Until a repair has completed, the current outcomes are those of its round, which were printed
  // above.
  const bool is_told = !loop.rounds.empty() && !loop.outcomes.empty() &&
                       loop.outcomes.front().passes == loop.rounds.back().outcomes.front().passes;
  const bool is_over = loop.state != LoopState::running && loop.state != LoopState::incomplete;
  text += is_told ? "" : outcomes_text(loop.outcomes, is_over);
  if (!loop.unmatched.empty() && loop.state != LoopState::no_match) {
    text +=
        printable_line(fmt::format("  no rule is on {}", fmt::join(loop.unmatched, " or "))) + '\n';
  }
  return text;
}

}  // namespace

std::vector<FamilyRow> as_families(const std::vector<RunRecord>& runs) {
  std::set<RunId> listed;
  for (const auto& run : runs) {
    listed.insert(run.id);
  }
  Offspring offspring;
  std::vector<const RunRecord*> tops;
  for (const auto& run : runs) {
    const auto& parent = run.lineage.parent;
    (parent && listed.contains(*parent) ? offspring[*parent] : tops).push_back(&run);
  }
  std::vector<FamilyRow> rows;
  for (const auto* top : tops) {
    add_rows(*top, "", offspring, rows);
  }
  return rows;
}

std::string waiting_text(const RunHistory& history) {
  if (!history.behind) {
    return "";
  }
  return fmt::format(
      "the family of run {0} holds the folder, and may be waiting for a person or for `troupe "
      "node`; see `troupe show {0}`\n",
      history.behind->text);
}

std::string follow_ups_text(const RunHistory& history) {
  auto text = waiting_text(history) + refusals_text(history.run);
  for (const auto& member : history.members) {
    text += refusals_text(member);
  }
  const auto& run = history.run;
  const bool tells_of_loop =
      run.loop && !is_blocked_by_check(run) &&
      (run.loop->state != LoopState::running || !run.checks || run.loop->has_reviews());
  return setup_text(run) + text + checks_text(run) + (tells_of_loop ? loop_text(*run.loop) : "");
}

}  // namespace troupe
