#include "drivers/forges/gitlab/obstacles.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>

#include <fmt/core.h>
#include <fnmatch.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/members.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/push_rules.hpp"

namespace troupe::forges::gitlab {
namespace {

enum class PushRight : std::uint8_t { none, through_a_group, given };

struct Protection {
  std::string pattern;
  PushRight right = PushRight::none;
};

// An entry that names a user, a group or a key has an access level too, which means nothing.
PushRight right_by(const Field& entry, const Person& user, std::int64_t role) {
  if (entry["group_id"]) {
    return PushRight::through_a_group;
  }
  if (entry["user_id"] || entry["deploy_key_id"]) {
    return entry["user_id"] && entry["user_id"].id() == user.id ? PushRight::given
                                                                : PushRight::none;
  }
  const auto least = entry["access_level"].number();
  return least > 0 && role >= least ? PushRight::given : PushRight::none;
}

ForgeResult<std::vector<Protection>> list_protections(const Rest& rest,
                                                      const RepositoryRef& project) {
  return rest.get("/user", read_person).and_then([&](const Person& user) {
    return role_of(rest, project, user).and_then([&](std::int64_t role) {
      return rest.list(
          path_of(project) + "/protected_branches?per_page=100", [&](const Field& rule) {
            Protection protection{rule["name"].text()};
            for (const auto& entry : rule["push_access_levels"].items()) {
              protection.right = std::max(protection.right, right_by(entry, user, role));
            }
            return protection;
          });
    });
  });
}

// Of the rules that match a branch, the most permissive one counts.
std::optional<Finding> check_branch(std::vector<Protection> rules, const std::string& branch,
                                    const std::string& project) {
  std::erase_if(rules, [&](const Protection& rule) {
    return fnmatch(rule.pattern.c_str(), branch.c_str(), 0) != 0;
  });
  const auto best = std::ranges::max_element(rules, {}, &Protection::right);
  if (best == rules.end() || best->right == PushRight::given) {
    return std::nullopt;
  }
  const bool may_be_in_group = best->right == PushRight::through_a_group;
  return Finding{
      may_be_in_group,
      fmt::format("the protected branch {} of {} does not let the token's user push {}{}; "
                  "allow it there, or narrow the pattern",
                  best->pattern, project, branch,
                  may_be_in_group ? ", unless it is in one of the allowed groups" : ""),
      may_be_in_group};
}

std::vector<Finding> check_protections(const Rest& rest, const Rehearsal& rehearsal) {
  const auto& name = rehearsal.repository.full_name;
  const auto rules = list_protections(rest, rehearsal.repository);
  if (!rules) {
    return {{true,
             fmt::format("the protected branches of {} were not checked: {}", name,
                         rules.error().message),
             true}};
  }
  std::vector<Finding> findings;
  for (const auto& branch : rehearsal.branches) {
    if (auto finding = check_branch(*rules, branch, name)) {
      findings.push_back(std::move(*finding));
    }
  }
  return findings;
}

Finding read_hook(const Field& hook, const std::string& project) {
  const auto status = hook["alert_status"].text_or_empty();
  const bool is_for_a_while = status == "temporarily_disabled";
  return {status != "disabled" && !is_for_a_while,
          fmt::format("the webhook of {} is switched off{}, because deliveries have failed; mend "
                      "the cause, and send a test event under Settings > Webhooks",
                      project,
                      is_for_a_while ? " until " + hook["disabled_until"].text_or_empty() : "")};
}

// A group's webhook may serve the project, so none at all is no fault.
std::optional<Finding> check_hooks(const Rest& rest, const Rehearsal& rehearsal) {
  const auto& name = rehearsal.repository.full_name;
  const auto hooks = rest.first_of<Finding>(
      path_of(rehearsal.repository) + "/hooks?per_page=100", max_thread, [&](const Field& hook) {
        return hook["url"].text_or_empty().ends_with(rehearsal.webhook_path)
                   ? std::optional(read_hook(hook, name))
                   : std::nullopt;
      });
  if (!hooks) {
    return Finding{true, why_unchecked("webhooks", name, hooks.error()), true};
  }
  return hooks->empty() || std::ranges::any_of(*hooks, &Finding::ok)
             ? std::nullopt
             : std::optional(hooks->front());
}

}  // namespace

std::vector<Finding> find_obstacles(const Rest& rest, const Rehearsal& rehearsal) {
  std::vector<Finding> findings;
  if (!rehearsal.branches.empty()) {
    findings = check_protections(rest, rehearsal);
    std::ranges::move(check_push_rules(rest, rehearsal), std::back_inserter(findings));
  }
  if (auto finding = rehearsal.webhook_path.empty() ? std::nullopt : check_hooks(rest, rehearsal)) {
    findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace troupe::forges::gitlab
