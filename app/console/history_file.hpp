#pragma once

#include <filesystem>
#include <string>

#include "app/console/model/editor.hpp"

// The input history, as one JSON string a line. It is a convenience, so a failure costs only that.
namespace troupe::console {

InputHistory load_history(const std::filesystem::path& state);
void save_to_history(const std::filesystem::path& state, const std::string& line);

}  // namespace troupe::console
