#pragma once

#include <optional>
#include <string>

#include "drivers/agents/activity_entry.hpp"

namespace troupe {

// Gives each step in full, beside the word for its kind. A printed line stays as it is.
std::string steps_text(const Activity& steps);

// Gives each step one line that fits the width, and leaves out what tools returned.
std::string brief_steps_text(const Activity& steps, std::optional<int> width);

}  // namespace troupe
