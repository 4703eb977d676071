#pragma once

#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// These functions are for `doctor`, and change nothing.
namespace troupe::forges::azure {

std::vector<Finding> check_token(const Forge& settings,
                                 const std::vector<std::string>& repositories);

std::vector<Finding> find_obstacles(const Project& project, const Rehearsal& rehearsal);

}  // namespace troupe::forges::azure
