#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/rows.hpp"

namespace troupe::console {

constexpr std::size_t max_activity_entries = 300;

// Returns the whole lines in the last `limit` bytes of a file, or nothing if it cannot be read.
std::string read_tail(const std::filesystem::path& file, std::size_t limit);

// Returns the last steps in a worker's output. An agent's events are put into words, and other
// lines stay as they are.
std::vector<ActivityEntry> activity_in(std::string_view log);

}  // namespace troupe::console
