#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/loop.hpp"

namespace troupe {

struct LoopRule {
  std::vector<std::string> on;   // Kinds of change.
  std::vector<std::string> run;  // Ids of prompts.
};

struct LoopConfig {
  bool gate = false;
  int repairs = 0;
  std::vector<LoopRule> rules;
  std::map<std::string, LoopPrompt> prompts;

  // All matching rules contribute, in their order, and a repeated prompt keeps its first place.
  [[nodiscard]] std::vector<LoopPrompt> chain_for(const std::vector<std::string>& kinds) const;

  // What is wrong with declaring this kind. None if a rule is on it.
  [[nodiscard]] std::optional<std::string> objection_to(const std::string& kind) const;

  // Those that some rule has, each once.
  [[nodiscard]] std::vector<std::string> kinds() const;
};

}  // namespace troupe
