#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::forgejo {

// Lists an owner's repositories through the search, because the lists of users and organisations
// need scopes that Troupe's token needs for nothing else.
ForgeResult<std::vector<RepositoryRef>> list_repositories(const Rest& rest,
                                                          const std::string& owner);

}  // namespace troupe::forges::forgejo
