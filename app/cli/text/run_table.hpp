#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/run.hpp"

namespace troupe {

// Lists runs with their families. Without a width, no column is dropped and no cell is cut.
std::string runs_text(const std::vector<RunRecord>& runs, std::optional<int> width);

}  // namespace troupe
