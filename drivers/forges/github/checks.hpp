#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// GitHub keeps the results of CI in three places, each behind a permission of its own: the runs of
// Actions, the check runs of other Apps, and commit statuses.
namespace troupe::forges::github {

// Reads the places that the token may read. A workflow that has not failed is one check.
ForgeResult<std::vector<CiCheck>> list_checks(const Rest& rest, const RepositoryRef& repository,
                                              const std::string& commit);

ForgeResult<std::string> read_check_log(const Rest& rest, const RepositoryRef& repository,
                                        const CiCheck& check);

// Tells whether an App or a fine-grained token was refused for want of a permission.
bool lacks_permission(const ForgeError& error);

}  // namespace troupe::forges::github
