#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"

namespace troupe {

// Returns the config's notices, and a warning for each needed secret that cannot be read. Those are
// not errors, since a secret is read again at each use.
std::vector<std::string> node_warnings(const Config& config);

}  // namespace troupe
