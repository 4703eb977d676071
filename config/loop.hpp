#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/loop.hpp"

namespace troupe {

struct LoopRule {
  std::vector<std::string> on;   // These are kinds of change.
  std::vector<std::string> run;  // These are ids of prompts.
};

struct LoopConfig {
  bool gate = false;
  int repairs = 0;
  std::vector<LoopRule> rules;
  std::map<std::string, LoopPrompt> prompts;

  // All matching rules contribute, in their order, and a repeated prompt keeps its first place.
  [[nodiscard]] std::vector<LoopPrompt> chain_for(const std::vector<std::string>& kinds) const;

  // Returns what is wrong with declaring this kind, or nothing if a rule matches it.
  [[nodiscard]] std::optional<std::string> objection_to(const std::string& kind) const;

  // Returns the kinds that some rule has, each once.
  [[nodiscard]] std::vector<std::string> kinds() const;
};

}  // namespace troupe
