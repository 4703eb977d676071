#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/azure/checkup.hpp"
#include "drivers/forges/azure/lookups.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::size_t max_checked = 5;
constexpr auto code_scope = "Code (Read & write)";
constexpr auto work_scope = "Work Items (Read & write)";

std::vector<std::string> read_repository_names(const Field& answer) {
  std::vector<std::string> names;
  for (const auto& repository : answer["value"].items()) {
    names.push_back(repository["project"]["name"].text() + "/" + repository["name"].text());
  }
  return names;
}

template <class T>
bool is_denied(const ForgeResult<T>& answer) {
  return !answer && answer.error().kind == ForgeError::Kind::denied;
}

// Azure checks a token's scope first. Nothing has the number 0, so these calls can change nothing.
Finding check_repository(const Project& project) {
  const auto name = project.name + "/" + project.repository;
  const auto lacks = [&](std::string_view what, std::string_view scope, const ForgeError& error) {
    return Finding{false, fmt::format("the token cannot {} of {}; it needs the scope {}, and "
                                      "its user must be among the Contributors: {}",
                                      what, name, scope, error.message)};
  };
  const auto anything = [](const Field& /*answer*/) { return true; };
  if (const auto code = project.main.get(project.git_path() + "?api-version=7.1", anything);
      !code) {
    return lacks("read the code", code_scope, code.error());
  }
  const auto fields = project.path() + "/_apis/wit/fields/System.Tags?api-version=7.1";
  if (const auto items = project.main.get(fields, anything); !items) {
    return lacks("read the work items", work_scope, items.error());
  }
  if (const auto writers = groups_with(Access::write, project); !writers) {
    return lacks("read the groups", "Graph (Read), and Project and Team (Read)", writers.error());
  }
  const Call edit_pull{"PATCH", project.path_of({.kind = SubjectKind::pull_request}, ""), "{}"};
  if (const auto edited = project.main.tell(edit_pull); is_denied(edited)) {
    return lacks("change the pull requests", code_scope, edited.error());
  }
  const Call edit_item{"PATCH", project.path_of({}, "") + "&validateOnly=true", "[]"};
  if (const auto edited = project.main.patch(edit_item, anything); is_denied(edited)) {
    return lacks("change the work items", work_scope, edited.error());
  }
  // Only `ci` rules need the builds, so a token that cannot read them is no fault.
  const auto builds =
      project.main.get(project.path() + "/_apis/build/builds?api-version=7.1&$top=1", anything);
  return {true, fmt::format("the token has the scopes to write, and can read the code, work items "
                            "and groups of {}, {}",
                            name,
                            builds ? "and its builds"
                                   : "but a `ci` rule would also need the scope Build (Read)")};
}

}  // namespace

std::vector<Finding> check_token(const Forge& settings,
                                 const std::vector<std::string>& repositories) {
  auto visible = Project::of(settings, {}).and_then([](const Project& any) {
    return any.main.get("/_apis/git/repositories?api-version=7.1", read_repository_names);
  });
  if (!visible) {
    return {{false, "the token cannot list repositories: " + visible.error().message}};
  }
  if (visible->empty()) {
    return {{false, "the token sees no repository; add its user to a project's Contributors"}};
  }
  visible->resize(std::min(visible->size(), max_checked));
  std::vector<Finding> findings;
  for (const auto& name : repositories.empty() ? *visible : repositories) {
    const auto project = Project::of(settings, {.full_name = name});
    findings.push_back(project ? check_repository(*project)
                               : Finding{false, project.error().message});
  }
  return findings;
}

}  // namespace troupe::forges::azure
