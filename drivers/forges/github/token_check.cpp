#include "drivers/forges/github/token_check.hpp"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "drivers/forges/github/checks.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::github {
namespace {

using Kind = ForgeError::Kind;

constexpr const char* fine_grained_limit =
    "A fine-grained token works only for repositories of its resource owner, so an account that is "
    "only a collaborator needs a classic token";

struct Probe {
  std::string_view permission;
  Call call;
};

std::vector<std::string_view> lacking_permissions(const Rest& rest,
                                                  const std::vector<Probe>& probes) {
  std::vector<std::string_view> lacking;
  for (const auto& [permission, call] : probes) {
    if (const auto tried = rest.tell(call); !tried && lacks_permission(tried.error())) {
      lacking.push_back(permission);
    }
  }
  return lacking;
}

// GitHub does not list a fine-grained token's permissions, but it checks them before a call's
// values. None of these writes can succeed: the commit does not exist, the title is empty, and the
// pull request is from a branch to itself.
Finding try_permissions(const Rest& rest, const std::string& name, const std::string& branch) {
  const auto path = path_of(RepositoryRef{name});
  const std::string no_commit(40, '0');
  const auto post = [&](const std::string& list, const Json& body) {
    return Call{"POST", path + list, to_text(body)};
  };
  const auto needed = lacking_permissions(
      rest,
      {{"Contents", post("/git/refs", Json{{"ref", "refs/heads/" + branch}, {"sha", no_commit}})},
       {"Issues", post("/issues", Json{{"title", ""}})},
       {"Pull requests", post("/pulls", Json{{"title", ""}, {"head", branch}, {"base", branch}})}});
  if (!needed.empty()) {
    return {false,
            fmt::format("in {} the token may not write {}; grant that in its permissions. {}", name,
                        fmt::join(needed, ", "), fine_grained_limit)};
  }
  // Only some rules need these permissions, so a token without them is still in order.
  const auto useful = lacking_permissions(
      rest, {{"Actions", {.path = path + "/actions/runs?per_page=1"}},
             {"Commit statuses", post("/statuses/" + no_commit, Json{{"state", "pending"}})}});
  const auto note =
      fmt::format("; for `ci` rules and `status`, it also needs {}", fmt::join(useful, " and "));
  return {true,
          fmt::format("the token may write contents, issues and pull requests in {}{}", name,
                      useful.empty() ? "" : note),
          !useful.empty()};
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
    return try_permissions(rest, name, repository["default_branch"].text());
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
  if (finding.error().kind != Kind::absent) {
    return failed_with(finding.error(), "check url and token");
  }
  return {false, fmt::format("the token cannot see {}; check the name, and its access. {}", name,
                             fine_grained_limit)};
}

}  // namespace

Finding failed_with(const ForgeError& error, const std::string& advice) {
  const bool has_answered = error.message.find(" was answered with ") != std::string::npos;
  return {false, error.kind == Kind::transient && has_answered ? error.message
                                                               : error.message + "; " + advice};
}

std::vector<Finding> check_token(const Rest& rest, std::vector<std::string> repositories) {
  if (repositories.empty()) {
    const auto found = rest.get("/user/repos?per_page=100&sort=pushed", read_some_writable);
    if (!found) {
      return {failed_with(found.error(), "check url and token")};
    }
    if (found->empty()) {
      return {
          {false, fmt::format(
                      "the token may write to no repository; give its account that role on one. {}",
                      fine_grained_limit)}};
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
