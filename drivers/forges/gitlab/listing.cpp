#include "drivers/forges/gitlab/listing.hpp"

#include <fmt/core.h>

#include "drivers/forges/owned_repositories.hpp"

namespace troupe::forges::gitlab {
namespace {

// GitLab names a fork's origin only to those who may see it, but only a fork has a choice of where
// its merge requests go.
bool is_fork(const Field& project) {
  return project["forked_from_project"] || project["mr_default_target_self"];
}

bool is_usable(const Field& project) {
  return !is_fork(project) && !project["mirror"].flag() && !project["archived"].flag() &&
         !project["empty_repo"].flag() && !project["marked_for_deletion_on"] &&
         project["repository_access_level"].text_or_empty() != "disabled";
}

}  // namespace

ForgeResult<std::vector<RepositoryRef>> list_projects(const Rest& rest, const std::string& owner) {
  OwnedRepositories owned(owner);
  bool is_another_owner = false;  // The API takes a name of digits alone for an id.
  const auto collect = [&](const Field& page) {
    for (const auto& project : page.list()) {
      const auto name = project["path_with_namespace"].text();
      is_another_owner = is_another_owner || !owned.owns(name);
      if (is_usable(project)) {
        owned.add({name, project["id"].id()});
      }
    }
    return !is_another_owner;
  };
  const auto is_absent = [](const ForgeResult<void>& listed) {
    return !listed && listed.error().kind == ForgeError::Kind::absent;
  };
  const auto projects = url_encoded(owner) + "/projects?order_by=id&sort=asc&per_page=100";
  auto listed =
      rest.each_page("/groups/" + projects + "&include_subgroups=true&with_shared=false", collect);
  if (is_absent(listed) && owner.find('/') == std::string::npos) {
    listed = rest.each_page("/users/" + projects, collect);
  }
  if (is_absent(listed) || is_another_owner) {
    return forge_error(ForgeError::Kind::absent,
                       fmt::format("the token finds no group or user named {}", owner));
  }
  return listed.map([&] { return owned.sorted(); });
}

}  // namespace troupe::forges::gitlab
