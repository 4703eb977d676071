#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/rows.hpp"

namespace troupe::console {

constexpr std::size_t max_entries = 300;

// The whole lines in the last `limit` bytes of a file. Empty if it cannot be read.
std::string read_tail(const std::filesystem::path& file, std::size_t limit);

// The last steps in a worker's output. Agents' events are put into words, and other lines stay.
std::vector<ActivityEntry> activity_in(std::string_view log);

}  // namespace troupe::console
