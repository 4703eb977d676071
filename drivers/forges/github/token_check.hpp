#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

// The advice is left out for an error that is not about the set-up, such as an outage.
Finding failed_with(const ForgeError& error, const std::string& advice);

// Tries a personal token on these repositories, or on some that it can see if none is given.
std::vector<Finding> check_token(const Rest& rest, std::vector<std::string> repositories);

}  // namespace troupe::forges::github
