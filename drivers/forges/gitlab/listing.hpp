#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

// Lists the projects of a group and its subgroups, or those of a user.
ForgeResult<std::vector<RepositoryRef>> list_projects(const Rest& rest, const std::string& owner);

}  // namespace troupe::forges::gitlab
