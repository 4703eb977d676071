#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"

namespace troupe {

// What a node says when it takes a config: its notices, and each secret that it will need and
// cannot read. They are no errors, since secrets are read anew at each use.
std::vector<std::string> node_warnings(const Config& config);

}  // namespace troupe
