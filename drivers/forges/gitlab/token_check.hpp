#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

std::vector<Finding> check_token(const Rest& rest, const std::vector<std::string>& repositories);

}  // namespace troupe::forges::gitlab
