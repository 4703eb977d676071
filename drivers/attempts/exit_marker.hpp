#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "messages/evidence.hpp"
#include "messages/failure.hpp"

namespace troupe {

// A torn or malformed marker is no marker.
std::optional<ExitMarker> parse_marker(std::string_view text);

// Fails only where the node or its disk does, which says nothing about the marker.
Result<std::optional<ExitMarker>> read_marker(const std::filesystem::path& file);

}  // namespace troupe
