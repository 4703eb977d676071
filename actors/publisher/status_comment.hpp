#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "messages/publication.hpp"

namespace troupe {

// Returns the one comment about a family: its steps while it is at work, and then its result.
std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes);

}  // namespace troupe
