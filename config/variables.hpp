#pragma once

#include <optional>
#include <string_view>

namespace troupe {

bool is_variable_name(std::string_view name);

// Returns why a run or a manifest cannot set this variable. The text completes a sentence that
// starts with the variable's name.
std::optional<std::string_view> objection_to_variable(std::string_view name);

}  // namespace troupe
