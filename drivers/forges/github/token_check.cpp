#include "drivers/forges/github/token_check.hpp"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "drivers/forges/github/checks.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/proof.hpp"

namespace troupe::forges::github {
namespace {

using Kind = ForgeError::Kind;

// Only some rules need these permissions, so a token without them is still in order.
std::string note_on_ci(const Rest& rest, const std::string& name, const Field& repository) {
  const auto path = path_of(RepositoryRef{name});
  const auto branch = url_encoded(repository["default_branch"].text_or_empty());
  std::vector<std::string_view> lacking;
  for (const auto& [permission, list] :
       {std::pair("Actions", path + "/actions/runs"),
        std::pair("Commit statuses", fmt::format("{}/commits/{}/status", path, branch))}) {
    if (const auto tried = rest.tell({.path = list + "?per_page=1"});
        !tried && lacks_permission(tried.error())) {
      lacking.emplace_back(permission);
    }
  }
  return lacking.empty() ? ""
                         : fmt::format("; for `ci` rules and `status`, it also needs {}",
                                       fmt::join(lacking, " and "));
}

// `answer` is the response that held the repository. Its headers list a classic token's scopes.
Finding judge(const Rest& rest, const std::string& name, const Field& repository,
              const http::WebResponse& answer) {
  if (repository["archived"].flag()) {
    return {false, name + " is archived, so nothing can be published there"};
  }
  if (!repository["permissions"]["push"].flag()) {
    return {false, fmt::format("the token's account may not write to {}; give it that role", name)};
  }
  if (!answer.headers.contains("x-oauth-scopes")) {
    return {true, fmt::format("the token's account may write to {}; GitHub does not tell whether a "
                              "fine-grained token has Contents, Issues and Pull requests{}",
                              name, note_on_ci(rest, name, repository))};
  }
  const auto scopes = ", " + header_of(answer.headers, "x-oauth-scopes") + ",";
  const auto has = [&](const char* scope) { return scopes.find(scope) != std::string::npos; };
  if (has(" repo,") || (has(" public_repo,") && !repository["private"].flag())) {
    return {true, "the token may write to " + name};
  }
  return {false, fmt::format("the token may not write to {}; give it the scope `repo`", name)};
}

Finding check_repository(const Rest& rest, const std::string& name) {
  const Call call{.path = path_of(RepositoryRef{name})};
  const auto finding = rest.send(call).and_then([&](const http::WebResponse& answer) {
    return rest.take(call, answer,
                     [&](const Field& found) { return judge(rest, name, found, answer); });
  });
  if (finding) {
    return *finding;
  }
  return {false, finding.error().kind == Kind::absent
                     ? fmt::format("the token cannot see {}; check the name, and its access", name)
                     : finding.error().message + "; check url and token"};
}

}  // namespace

std::vector<Finding> check_token(const Rest& rest, std::vector<std::string> repositories) {
  if (repositories.empty()) {
    const auto found = rest.get("/user/repos?per_page=100&sort=pushed", read_some_writable);
    if (!found) {
      return {{false, found.error().message + "; check url and token"}};
    }
    if (found->empty()) {
      return {{false, "the token's account may write to no repository; give it that role on one"}};
    }
    repositories = *found;
  }
  std::vector<Finding> findings;
  for (const auto& name : repositories) {
    findings.push_back(check_repository(rest, name));
  }
  return findings;
}

}  // namespace troupe::forges::github
