#pragma once

#include <set>
#include <string>

#include "drivers/forges/azure/organisation.hpp"

// What a webhook leaves unsaid.
namespace troupe::forges::azure {

// The descriptors of the project's groups that may write to its repositories.
Asked<std::set<std::string>> writers_of(const Project& project);

// Whether the person is in one of those, directly or through teams and other groups.
Asked<bool> is_writer(const Project& project, const Person& person);

Asked<ForgeEvent> complete_event(const Project& project, ForgeEvent event);

}  // namespace troupe::forges::azure
