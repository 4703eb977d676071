#include "drivers/forges/azure/process.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

namespace troupe::forges::azure {
namespace {

PullFate fate_of_state(const Field& state) {
  const auto category = state["category"].text_or_empty();
  return category == "Completed" || category == "Removed" ? PullFate::closed : PullFate::open;
}

std::string type_path(const Project& project, const std::string& part) {
  return fmt::format("{}/_apis/wit/workitemtypes{}?api-version=7.1", project.path(), part);
}

// The category's default type comes first.
std::vector<std::string> read_category(const Field& category) {
  std::vector names{category["defaultWorkItemType"]["name"].text()};
  for (const auto& type : category["workItemTypes"].items()) {
    names.push_back(type["name"].text());
  }
  return names;
}

}  // namespace

WorkItemState read_state(const Field& fields) {
  return {fields["System.WorkItemType"].text(), fields["System.State"].text()};
}

// A work item keeps its type after the process has dropped that, and then counts as open.
ForgeResult<bool> is_closed_state(const Project& project, const WorkItemState& state) {
  const auto read = [&](const Field& answer) {
    return std::ranges::any_of(answer["value"].items(), [&](const Field& known) {
      return known["name"].text() == state.name && fate_of_state(known) == PullFate::closed;
    });
  };
  const auto is_closed =
      project.main.get(type_path(project, "/" + url_encoded(state.type) + "/states"), read);
  return !is_closed && is_closed.error().kind == ForgeError::Kind::absent ? false : is_closed;
}

ForgeResult<std::set<WorkItemState>> states_with(PullFate fate, const Project& project) {
  return project.main.get(type_path(project, ""), [&](const Field& answer) {
    std::set<WorkItemState> states;
    for (const auto& type : answer["value"].list()) {
      for (const auto& state : type["states"].items()) {
        if (fate_of_state(state) == fate) {
          states.insert({type["name"].text(), state["name"].text()});
        }
      }
    }
    return states;
  });
}

// An inherited process may have disabled the default type, in favour of one of its own.
ForgeResult<std::string> backlog_type(const Project& project) {
  const auto names = project.main.get(
      project.path() +
          "/_apis/wit/workitemtypecategories/Microsoft.RequirementCategory?api-version=7.1",
      read_category);
  if (!names) {
    return failure_of(names);
  }
  for (const auto& name : *names) {
    const auto is_disabled =
        project.main.get(type_path(project, "/" + url_encoded(name)),
                         [](const Field& type) { return type["isDisabled"].flag(); });
    if (!is_disabled || !*is_disabled) {
      return is_disabled.map([&](bool /*is_disabled*/) { return name; });
    }
  }
  return forge_error(ForgeError::Kind::refused,
                     "the project's process has disabled each type of backlog item; enable one");
}

}  // namespace troupe::forges::azure
