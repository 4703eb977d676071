#include "app/api/run_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

std::string work_text(const RunRecord& run) {
  if (run.lineage.role == Role::check) {
    return "check:" + run.lineage.prompt.value_or("");
  }
  if (run.origin.source == Source::loop) {
    return "loop:" + run.lineage.prompt.value_or("repair");
  }
  return run.command ? '/' + *run.command : run.flow.value_or("");
}

std::string place_text(const RunRecord& run) {
  if (!run.hosted) {
    return run.folder.value_or("");
  }
  return run.hosted->repository + (run.about ? '#' + std::to_string(run.about->number) : "");
}

const RunRecord* manual_run_in(const RunHistory& history) {
  const auto member =
      std::ranges::find(history.members, RunState::manual_required, &RunRecord::state);
  if (member != history.members.end()) {
    return &*member;
  }
  return history.run.state == RunState::manual_required ? &history.run : nullptr;
}

std::string command_text(const ExecReceipt& receipt) {
  std::vector<std::string> words;
  for (const auto& word : receipt.request.argv) {
    words.push_back(reading::is_word(word, "_-./=:,+@") ? word : to_text(Json(word)));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string results_text(const CheckRecord& checks) {
  std::vector<std::string> parts;
  for (const auto& [files, result] :
       {std::pair("base", checks.base), std::pair("tests only", checks.tests_only),
        std::pair("result", checks.result)}) {
    if (result) {
      parts.push_back(fmt::format("{} {}", files, name_of(*result)));
    }
  }
  return parts.empty() ? "no result" : fmt::to_string(fmt::join(parts, ", "));
}

std::vector<std::string> findings_of(const PromptOutcome& outcome) {
  std::vector<std::string> distinct;
  for (const auto* findings : {&outcome.blockers, &outcome.faults}) {
    for (const auto& finding : *findings) {
      if (std::ranges::count(distinct, finding) == 0) {
        distinct.push_back(finding);
      }
    }
  }
  return distinct;
}

}  // namespace troupe
