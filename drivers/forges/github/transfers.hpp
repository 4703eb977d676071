#pragma once

#include <string>

#include "drivers/forges/rest.hpp"

// A repository can be renamed, and an issue can be transferred to another repository. The old
// address of each leads to the new one, but that of a comment does not.
namespace troupe::forges::github {

// Reads the present name of the repository that an issue is in.
RepositoryRef repository_of(const Field& issue);

ForgeResult<RepositoryRef> present_name(const Rest& rest, const RepositoryRef& repository);
ForgeResult<Subject> present_place(const Rest& rest, const Subject& issue);

}  // namespace troupe::forges::github
