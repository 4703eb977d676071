#pragma once

#include <filesystem>
#include <string>

#include "app/console/model/editor.hpp"

// The input history is stored as one JSON string a line. Failures are ignored, since it is only a
// convenience.
namespace troupe::console {

InputHistory load_history(const std::filesystem::path& file);
void save_to_history(const std::filesystem::path& file, const std::string& line);

}  // namespace troupe::console
