#pragma once

#include <compare>
#include <set>
#include <string>

#include "drivers/forges/azure/organisation.hpp"

// A project's process defines its types of work item and their states. A state counts as closed if
// its category is Completed or Removed.
namespace troupe::forges::azure {

struct WorkItemState {
  std::string type;
  std::string name;

  friend std::strong_ordering operator<=>(const WorkItemState&, const WorkItemState&) = default;
};

WorkItemState read_state(const Field& fields);

ForgeResult<bool> is_closed_state(const Project& project, const WorkItemState& state);

// Returns all of the process's states that have this fate.
ForgeResult<std::set<WorkItemState>> states_with(PullFate fate, const Project& project);

// Returns the type that the project's backlog is made of, such as User Story or Issue.
ForgeResult<std::string> backlog_type(const Project& project);

}  // namespace troupe::forges::azure
