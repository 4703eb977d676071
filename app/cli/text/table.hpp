#pragma once

#include <string>
#include <vector>

namespace troupe {

using Table = std::vector<std::vector<std::string>>;

// Aligns the columns. Each row becomes one printable line, whatever its cells hold.
std::string render(Table table);

}  // namespace troupe
