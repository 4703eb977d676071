#pragma once

#include <string>

#include "drivers/agents/launch_context.hpp"

namespace troupe {

// Returns the text that Troupe adds to an agent's system prompt.
std::string standing_instructions(const LaunchContext& context);

}  // namespace troupe
