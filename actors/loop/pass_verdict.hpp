#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Returns the blockers of the last {"blockers": [...]} in a report, bare or fenced. It returns
// nothing if the report has no verdict that can be relied on.
std::optional<std::vector<std::string>> find_blockers(std::string_view report);

}  // namespace troupe
