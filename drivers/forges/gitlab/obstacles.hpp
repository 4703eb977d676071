#pragma once

#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

// Looks at the project's protected branches, its push rules and its webhooks.
std::vector<Finding> find_obstacles(const Rest& rest, const Rehearsal& rehearsal);

}  // namespace troupe::forges::gitlab
