#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

// Returns what the project's push rules have against the commits of a run.
std::vector<Finding> check_push_rules(const Rest& rest, const Rehearsal& rehearsal);

// Explains why settings that only a Maintainer may read were not checked.
std::string why_unchecked(std::string_view settings, const std::string& project,
                          const ForgeError& error);

}  // namespace troupe::forges::gitlab
