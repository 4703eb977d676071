#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "drivers/forges/azure/organisation.hpp"

// These functions ask Azure DevOps for what a webhook does not say.
namespace troupe::forges::azure {

enum class Access : std::uint8_t { read, write };

// Returns the descriptors of the project's groups that have this access to its repositories.
ForgeResult<std::set<std::string>> groups_with(Access access, const Project& project);

// Tells whether the person is in one of those groups, directly or through teams and other groups.
ForgeResult<bool> has_access(Access access, const Project& project, const Person& person);

ForgeResult<ForgeEvent> complete_event(const Project& project, ForgeEvent event);

}  // namespace troupe::forges::azure
