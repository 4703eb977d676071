#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// These calls find out whose the token is, and what it may do.
namespace troupe::forges::forgejo {

// An empty repository stands for any.
ForgeResult<Author> token_account(const Rest& rest, const RepositoryRef& repository);

std::vector<Finding> check_token(const Rest& rest, const std::vector<std::string>& repositories);

std::vector<Finding> find_obstacles(const Rest& rest, const Rehearsal& rehearsal);

}  // namespace troupe::forges::forgejo
