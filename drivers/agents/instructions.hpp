#pragma once

#include <string>

#include "drivers/runtime/launch.hpp"

namespace troupe {

// What Troupe adds to an agent's system prompt.
std::string standing_instructions(const Briefing& briefing);

}  // namespace troupe
