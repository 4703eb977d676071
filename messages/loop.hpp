#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/run_spec.hpp"

// The Loop: the chain of reviews that a declared change goes through.
namespace troupe {

struct LoopPrompt {
  std::string id;
  std::string text;
  int passes = 1;
  std::optional<std::string> driver;  // These three fall back to the root run's.
  std::optional<std::string> executable;
  std::optional<ModelRef> model;
};

// Fixed when the chain begins, so that a reload cannot change it half-way.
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
  std::vector<std::string> faults;  // One for each pass that gave no verdict.
  bool passing = false;             // Not before all of its passes have ended.
};

// A run of the chain that ended in a repair.
struct RepairRound {
  std::vector<PromptOutcome> outcomes;
  RunId repair;
};

struct LoopRecord {
  LoopState state = LoopState::running;
  std::string message;
  LoopPlan plan;
  std::vector<std::string> unmatched;  // Declared kinds that no rule has.
  std::vector<PromptOutcome> outcomes;
  std::vector<RepairRound> rounds;
  std::optional<RunId> awaited;  // The pass or repair that comes next, or has just ended.
};

}  // namespace troupe
