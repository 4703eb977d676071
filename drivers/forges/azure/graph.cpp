#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "drivers/forges/azure/lookups.hpp"

namespace troupe::forges::azure {
namespace {

using Kind = ForgeError::Kind;

constexpr std::size_t max_groups = 200;

std::string graph_path(std::string_view what, const std::string& key) {
  return fmt::format("/_apis/graph/{}/{}?api-version=7.1-preview.1", what, url_encoded(key));
}

ForgeResult<std::string> descriptor_of(const Project& project, const std::string& id) {
  return project.graph.get(graph_path("descriptors", id),
                           [](const Field& answer) { return answer["value"].text(); });
}

// The API tells only of direct memberships.
ForgeResult<bool> reaches(const Project& project, const std::string& member,
                          const std::set<std::string>& goals) {
  std::set<std::string> seen{member};
  std::deque<std::string> waiting{member};
  const auto climb = [&](const Field& answer) {
    return std::ranges::any_of(answer["value"].items(), [&](const Field& membership) {
      const auto group = membership["containerDescriptor"].text();
      if (seen.insert(group).second) {
        waiting.push_back(group);
      }
      return goals.contains(group);
    });
  };
  for (std::size_t asked = 0; !waiting.empty(); ++asked, waiting.pop_front()) {
    if (asked == max_groups) {
      return forge_error(Kind::refused,
                         fmt::format("the person is in over {} groups; add them to the project's "
                                     "Contributors directly",
                                     max_groups));
    }
    auto found =
        project.graph.get(graph_path("memberships", waiting.front()) + "&direction=up", climb);
    if (!found || *found) {
      return found;
    }
  }
  return false;
}

}  // namespace

// Readers are members of the project too, and may comment on its pull requests.
ForgeResult<std::set<std::string>> groups_with(Access access, const Project& project) {
  std::set<std::string> groups;
  const auto collect = [&](const Field& page) {
    for (const auto& group : page["value"].items()) {
      // A directory's group may be given any name.
      const auto name = group["displayName"].text_or_empty();
      if ((name == "Contributors" || name == "Project Administrators" ||
           (name == "Readers" && access == Access::read)) &&
          group["origin"].text_or_empty() != "aad") {
        groups.insert(group["descriptor"].text());
      }
    }
    return true;
  };
  return id_of(project)
      .and_then([&](const std::string& id) { return descriptor_of(project, id); })
      .and_then([&](const std::string& scope) {
        return project.graph.each_page(
            "/_apis/graph/groups?api-version=7.1-preview.1&scopeDescriptor=" + url_encoded(scope),
            collect);
      })
      .map([&] { return std::move(groups); });
}

ForgeResult<bool> has_access(Access access, const Project& project, const Person& person) {
  if (person.id.empty()) {
    return false;
  }
  return groups_with(access, project).and_then([&](const auto& groups) -> ForgeResult<bool> {
    const auto member = descriptor_of(project, person.id);
    if (!member && member.error().kind == Kind::absent) {
      return false;
    }
    return member.and_then([&](const auto& start) { return reaches(project, start, groups); });
  });
}

}  // namespace troupe::forges::azure
