#include <algorithm>
#include <array>
#include <utility>

#include "drivers/agents/conversation.hpp"

namespace troupe {

#define AGENT(folder, name)       \
  namespace folder {              \
  extern const Protocol protocol; \
  }
#include "builtin_agents.inc"
#undef AGENT

const Protocol* find_protocol(std::string_view name) {
  using Named = std::pair<std::string_view, const Protocol*>;
#define AGENT(folder, name) Named{name, &folder::protocol},
  static constexpr std::array protocols{
#include "builtin_agents.inc"
  };
#undef AGENT
  const auto* found = std::ranges::find(protocols, name, &Named::first);
  return found == protocols.end() ? nullptr : found->second;
}

}  // namespace troupe
