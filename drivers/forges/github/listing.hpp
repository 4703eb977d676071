#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// These functions list an owner's repositories on GitHub.
namespace troupe::forges::github {

// GitHub has no flag for an empty repository, and a small or new one has the size 0 too. For those,
// this function is asked.
using HasBranches = std::function<ForgeResult<bool>(const RepositoryRef&)>;

ForgeResult<std::vector<RepositoryRef>> list_with_token(const Rest& rest, const std::string& owner,
                                                        const HasBranches& has_branches);

// `rest` has a token of the App's installation on the owner.
ForgeResult<std::vector<RepositoryRef>> list_installation(const Rest& rest,
                                                          const std::string& owner,
                                                          const HasBranches& has_branches);

}  // namespace troupe::forges::github
