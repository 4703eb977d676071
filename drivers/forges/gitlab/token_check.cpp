#include "drivers/forges/gitlab/token_check.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/members.hpp"
#include "drivers/forges/gitlab/paths.hpp"

namespace troupe::forges::gitlab {
namespace {

Finding check_scopes(const Rest& rest) {
  const auto has_api = rest.get("/personal_access_tokens/self", [](const Field& token) {
    return std::ranges::any_of(token["scopes"].items(),
                               [](const Field& scope) { return scope.text() == "api"; });
  });
  if (!has_api) {
    return {false, "the token's scopes cannot be read: " + has_api.error().message};
  }
  return *has_api ? Finding{true, "the token has the scope api"}
                  : Finding{false, "the token lacks the scope api; make one that has it"};
}

// No role helps where the project's own settings forbid the work.
Finding check_settings(const Field& project, const std::string& name, const Person& user) {
  if (project["archived"].flag()) {
    return {false, name + " is archived, so nothing can be published there"};
  }
  if (project["merge_requests_access_level"].text_or_empty() == "disabled") {
    return {false, name + " has merge requests switched off; allow them in its general settings"};
  }
  return {true, fmt::format("{} may write to {}", user.login, name)};
}

Finding check_project(const Rest& rest, const std::string& name, const Person& user) {
  const RepositoryRef project{name};
  const auto finding =
      role_of(rest, project, user).and_then([&](std::int64_t role) -> ForgeResult<Finding> {
        if (role < developer) {
          return Finding{false, fmt::format("{} may not write to {}; make it a Developer there",
                                            user.login, name)};
        }
        return rest.get(path_of(project),
                        [&](const Field& fields) { return check_settings(fields, name, user); });
      });
  return finding ? *finding : Finding{false, finding.error().message};
}

ForgeResult<std::vector<std::string>> some_projects(const Rest& rest) {
  const auto read = [](const Field& page) {
    std::vector<std::string> names;
    for (const auto& project : page.items()) {
      names.push_back(project["path_with_namespace"].text());
    }
    return names;
  };
  return rest.get("/projects?membership=true&archived=false&simple=true&per_page=5", read);
}

}  // namespace

std::vector<Finding> check_token(const Rest& rest, const std::vector<std::string>& repositories) {
  const auto user = rest.get("/user", read_person);
  if (!user) {
    return {{false, "the token does not work; check it and the url: " + user.error().message}};
  }
  std::vector<Finding> findings{{true, "the token belongs to " + user->login}, check_scopes(rest)};
  const auto names = repositories.empty() ? some_projects(rest) : repositories;
  if (!names) {
    findings.push_back({false, names.error().message});
  } else if (names->empty()) {
    findings.push_back({false, user->login + " is in no project; add it to one as a Developer"});
  } else {
    for (const auto& name : *names) {
      findings.push_back(check_project(rest, name, *user));
    }
  }
  return findings;
}

}  // namespace troupe::forges::gitlab
