#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "drivers/agents/activity_entry.hpp"
#include "drivers/secrets/secret_mask.hpp"

// These functions turn the lines of a worker's output into steps. They do no I/O.
namespace troupe {

constexpr std::size_t max_step_bytes = 16UL << 10;

// Whether the start of a line shows that it is an agent's event without a step.
bool says_nothing(std::string_view line);

Activity steps_in(std::string_view line, const SecretMask& mask);

// Removes a terminal's colour codes, masks the text, and cuts the middle out of a long one.
std::string step_text(std::string_view text, const SecretMask& mask);

}  // namespace troupe
