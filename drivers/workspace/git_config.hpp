#pragma once

#include <string>
#include <string_view>

namespace troupe::layers {

// Returns a git config file without user info in its URLs, settings that hold secrets, or includes.
std::string without_credentials(std::string_view config);

}  // namespace troupe::layers
