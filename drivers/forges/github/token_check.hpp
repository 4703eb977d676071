#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

// Tries a personal token on these repositories, or on some that it can see if none is given.
std::vector<Finding> check_token(const Rest& rest, std::vector<std::string> repositories);

}  // namespace troupe::forges::github
