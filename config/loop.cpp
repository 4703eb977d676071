#include "config/loop.hpp"

#include <algorithm>

#include "messages/text/wording.hpp"

namespace troupe {

std::vector<LoopPrompt> LoopConfig::chain_for(const std::vector<std::string>& kinds) const {
  std::vector<LoopPrompt> chain;
  for (const auto& rule : rules) {
    if (std::ranges::find_first_of(rule.on, kinds) == rule.on.end()) {
      continue;
    }
    for (const auto& id : rule.run) {
      if (std::ranges::count(chain, id, &LoopPrompt::id) == 0) {
        chain.push_back(prompts.at(id));
      }
    }
  }
  return chain;
}

std::optional<std::string> LoopConfig::objection_to(const std::string& kind) const {
  const auto known = kinds();
  if (std::ranges::count(known, kind) > 0) {
    return std::nullopt;
  }
  return "no rule is on " + reading::quote(kind) + "; " +
         (known.empty() ? "`loop.rules` is empty"
                        : reading::suggest(kind, {known.begin(), known.end()}));
}

std::vector<std::string> LoopConfig::kinds() const {
  std::vector<std::string> all;
  for (const auto& rule : rules) {
    for (const auto& kind : rule.on) {
      if (std::ranges::count(all, kind) == 0) {
        all.push_back(kind);
      }
    }
  }
  return all;
}

}  // namespace troupe
