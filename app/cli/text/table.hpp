#pragma once

#include <string>
#include <vector>

namespace troupe {

using Table = std::vector<std::vector<std::string>>;

// Aligns the columns. Each row becomes one printable line, whatever its cells hold.
std::string render(Table table);

// Returns an indented line with the first few of the names, or nothing if there is none.
std::string list_line(const char* label, const std::vector<std::string>& paths);

}  // namespace troupe
