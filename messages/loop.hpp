#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/run_spec.hpp"

// The Loop takes a family's changes through the check, and through the reviews of what was
// declared.
namespace troupe {

struct LoopPrompt {
  std::string id;
  std::string text;
  int passes = 1;
  std::optional<std::string> driver;  // Driver, executable and model default to the root run's.
  std::optional<std::string> executable;
  std::optional<ModelRef> model;
};

// The plan is fixed when the chain begins, so that a reload cannot change it half-way.
struct LoopPlan {
  std::vector<LoopPrompt> prompts;
  bool gate = false;
  int repairs = 0;
};

enum class LoopState : std::uint8_t {
  running,
  passed,
  findings,  // A prompt did not pass, and the chain is no gate.
  blocked,
  no_match,
  incomplete,  // The family did not get as far as a verdict.
};

constexpr auto names(LoopState /*tag*/) {
  using enum LoopState;
  return name_table<LoopState>({{running, "running"},
                                {passed, "passed"},
                                {findings, "findings"},
                                {blocked, "blocked"},
                                {no_match, "no-match"},
                                {incomplete, "incomplete"}});
}

constexpr bool holds_changes_back(LoopState state) {
  return state == LoopState::blocked || state == LoopState::incomplete;
}

struct PromptOutcome {
  std::string prompt;
  std::vector<RunId> passes;
  std::vector<std::string> blockers;
  std::vector<std::string> faults;  // There is one fault for each pass that gave no verdict.
  bool passing = false;             // This is false until all of the prompt's passes have ended.
};

// A RepairRound is one round of the chain that ended in a repair.
struct RepairRound {
  std::vector<PromptOutcome> outcomes;
  RunId repair;
};

struct LoopRecord {
  LoopState state = LoopState::running;
  std::string message;
  LoopPlan plan;
  std::vector<std::string> unmatched;  // No rule matches these declared kinds.
  std::vector<PromptOutcome> outcomes;
  std::vector<RepairRound> rounds;
  std::optional<RunId> awaited;       // This check, pass or repair comes next, or has just ended.
  std::optional<CheckRecord> checks;  // Only changes that a check applies to have this.

  [[nodiscard]] bool has_reviews() const { return !plan.prompts.empty() || !unmatched.empty(); }
};

}  // namespace troupe
