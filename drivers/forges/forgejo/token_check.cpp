#include "drivers/forges/forgejo/token_check.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <fnmatch.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/github/dialect_api.hpp"

namespace troupe::forges::forgejo {
namespace {

using github::path_of;
using Kind = ForgeError::Kind;

// The forge checks a token's scope first, so a request that can have no effect tests the scope.
bool has_scope(const Rest& rest, const Call& harmless) {
  const auto answer = rest.send(harmless);
  return !answer || answer->status != 403;
}

Finding check_repository(const Rest& rest, const std::string& name) {
  const auto path = path_of(RepositoryRef{name});
  const auto finding = rest.get(path, [&](const Field& repository) -> Finding {
    if (repository["archived"].flag()) {
      return {false, name + " is archived, so nothing can be published there"};
    }
    if (!repository["permissions"]["admin"].flag()) {
      return {false, fmt::format("the token's account is no administrator of {}, so it may not ask "
                                 "who has write access; give it the role admin there",
                                 name)};
    }
    if (!has_scope(rest, {"PATCH", path + "/issues/comments/0", "{}"}) ||
        !has_scope(rest, {"POST", path + "/pulls", "{}"})) {
      return {false, "the token needs the scopes write:issue and write:repository; make a new one"};
    }
    return {true, fmt::format("the token may write to {}, and ask who else may", name)};
  });
  if (finding) {
    return *finding;
  }
  return {false, finding.error().kind == Kind::absent
                     ? fmt::format("the token cannot see {}; check url and the name, and give its "
                                   "account the role admin there",
                                   name)
                     : finding.error().message + "; check url and token"};
}

// Listing the account's own repositories takes the scope read:user, which nothing else needs.
ForgeResult<std::vector<std::string>> some_repositories(const Rest& rest) {
  auto names = rest.get("/user/repos?limit=50", github::read_some_writable);
  if (names || names.error().kind != Kind::denied) {
    return names;
  }
  return rest.get("/repos/search?limit=50&sort=updated&order=desc",
                  [](const Field& found) { return github::read_some_writable(found["data"]); });
}

// Without the scope read:user the forge refuses /user. But in a list of users it shows `active`
// only for the one who asks, unless that is an administrator of the site, who sees it for all.
ForgeResult<std::string> own_login(const Rest& rest, const RepositoryRef& repository) {
  auto login = rest.get("/user", [](const Field& user) { return user["login"].text(); });
  if (login || login.error().kind != Kind::denied) {
    return login;
  }
  std::vector<std::string> active;
  std::size_t others = 0;
  const auto listed = rest.each_page(path_of(repository) + "/assignees", [&](const Field& users) {
    for (const auto& user : users.items()) {
      if (user["active"].flag()) {
        active.push_back(user["login"].text());
      } else {
        ++others;
      }
    }
    return true;
  });
  if (!listed) {
    return failure_of(listed);
  }
  if (active.size() != 1) {
    return login;
  }
  // The only user in the list may be someone else, whom a site's administrator sees as active.
  return others > 0 ? active.front() : login;
}

// This answer shows the account as the repository's owner sees it, so with the noreply address in
// place of one that the account keeps private.
ForgeResult<Author> own_account(const Rest& rest, const RepositoryRef& repository) {
  return own_login(rest, repository).and_then([&](const std::string& login) {
    const auto read = [&](const Field& answer) {
      const auto user = answer["user"];
      return author_of(user["full_name"].text_or_empty(), login, user["email"].text_or_empty());
    };
    return rest.get(github::permission_path(repository, login), read);
  });
}

ForgeResult<RepositoryRef> this_or_any(const Rest& rest, const RepositoryRef& repository) {
  if (!repository.full_name.empty()) {
    return repository;
  }
  return some_repositories(rest).and_then([](const auto& names) -> ForgeResult<RepositoryRef> {
    if (names.empty()) {
      return forge_error(Kind::denied, "it may write to no repository");
    }
    return RepositoryRef{names.front()};
  });
}

// In a rule's glob, `*` stays within one segment of a branch's name, and `**` does not.
bool protects(const Field& rule, const std::string& branch) {
  const auto glob = rule["rule_name"].text_or_empty();
  const int flags = glob.find("**") == std::string::npos ? FNM_PATHNAME : 0;
  return fnmatch(glob.c_str(), branch.c_str(), flags) == 0;
}

// A team may be on a rule's list, and the token need not be allowed to ask who is in it.
std::optional<Finding> objection_of(const Field& rule, const std::string& branch,
                                    const Rehearsal& rehearsal, const std::string& login) {
  const auto refuses = [&](const char* what, const char* remedy) {
    return fmt::format("the rule {} of {} {} {}; {}", rule["rule_name"].text(),
                       rehearsal.repository.full_name, what, branch, remedy);
  };
  const auto users = rule["push_whitelist_usernames"].items();
  const bool is_on_list = std::ranges::count(users, login, &Field::text_or_empty) > 0;
  if (!rule["enable_push"].flag() || (rule["enable_push_whitelist"].flag() && !is_on_list)) {
    const bool may_be_in_team =
        rule["enable_push"].flag() && !rule["push_whitelist_teams"].items().empty();
    return Finding{may_be_in_team,
                   refuses("does not name the token's account among those who may push",
                           "allow it there, or narrow the rule"),
                   may_be_in_team};
  }
  if (rule["require_signed_commits"].flag() && !rehearsal.is_signed) {
    return Finding{false, refuses("refuses unsigned commits on", "set `signingKey`")};
  }
  return std::nullopt;
}

// Only the first rule that matches a branch counts, and the list is in that order.
std::vector<Finding> check_branch_rules(const Rest& rest, const Rehearsal& rehearsal) {
  const auto login = own_login(rest, rehearsal.repository).value_or("");
  const auto read = [&](const Field& listed) {
    const auto rules = listed.items();
    std::vector<Finding> findings;
    for (const auto& branch : rehearsal.branches) {
      const auto rule =
          std::ranges::find_if(rules, [&](const Field& it) { return protects(it, branch); });
      if (auto finding =
              rule == rules.end() ? std::nullopt : objection_of(*rule, branch, rehearsal, login)) {
        findings.push_back(std::move(*finding));
      }
    }
    return findings;
  };
  return rest.get(path_of(rehearsal.repository) + "/branch_protections", read)
      .value_or(std::vector<Finding>());
}

// An organisation's or the site's webhook may serve the repository, so none at all is no fault.
std::optional<Finding> check_webhook(const Rest& rest, const Rehearsal& rehearsal) {
  const auto hooks =
      rest.list(path_of(rehearsal.repository) + "/hooks?limit=50", [&](const Field& hook) {
        return hook["config"]["url"].text_or_empty().ends_with(rehearsal.webhook_path)
                   ? std::optional(hook["active"].flag())
                   : std::nullopt;
      });
  if (!hooks || std::ranges::count(*hooks, false) == 0 || std::ranges::count(*hooks, true) > 0) {
    return std::nullopt;
  }
  return Finding{false,
                 fmt::format("the webhook of {} is switched off; tick Active in its settings",
                             rehearsal.repository.full_name)};
}

}  // namespace

ForgeResult<Author> token_account(const Rest& rest, const RepositoryRef& repository) {
  return this_or_any(rest, repository).and_then([&](const RepositoryRef& known) {
    return own_account(rest, known);
  });
}

std::vector<Finding> check_token(const Rest& rest, const std::vector<std::string>& repositories) {
  const auto names = repositories.empty() ? some_repositories(rest) : repositories;
  if (!names) {
    return {{false, names.error().message +
                        "; check url and token: the site's own address, with no "
                        "/api, and the scopes write:repository and write:issue"}};
  }
  if (names->empty()) {
    return {{false,
             "no repository was found that the token may write to; give its account the "
             "role admin on one, and name that in a rule's `on.repos`. A token that is public "
             "only sees no private repository"}};
  }
  std::vector<Finding> findings;
  for (const auto& name : *names) {
    findings.push_back(check_repository(rest, name));
  }
  return findings;
}

std::vector<Finding> find_obstacles(const Rest& rest, const Rehearsal& rehearsal) {
  auto findings = check_branch_rules(rest, rehearsal);
  if (auto off = rehearsal.webhook_path.empty() ? std::nullopt : check_webhook(rest, rehearsal)) {
    findings.push_back(std::move(*off));
  }
  return findings;
}

}  // namespace troupe::forges::forgejo
