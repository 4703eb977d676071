#pragma once

#include <string>
#include <vector>

namespace troupe {

using Table = std::vector<std::vector<std::string>>;

// Aligned columns. Whatever the cells hold, each row is one harmless line.
std::string render(Table table);

}  // namespace troupe
