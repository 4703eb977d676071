#include "app/node/control/access_rules.hpp"

#include <algorithm>

#include "drivers/json_members.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

Result<Done> allow_if(bool is_allowed, const char* refusal) {
  return is_allowed ? Result<Done>() : fail(Fault::forbidden, refusal);
}

// A rule for events that names no repository applies to all.
std::vector<std::string> patterns_of(const Trigger& rule) {
  if (rule.repositories) {
    return rule.repositories->patterns;
  }
  return rule.forge && !rule.forge->repos.empty() ? rule.forge->repos
                                                  : std::vector<std::string>{"*"};
}

bool matches_any(const std::string& pattern, const RepositoryScope& scope) {
  return std::ranges::any_of(scope.folded_names,
                             [&](const auto& name) { return matches_repository(pattern, name); });
}

}  // namespace

Result<Done> check_permission(const Caller& caller, Permission permission) {
  switch (permission) {
    case Permission::anyone:
    case Permission::view:
    case Permission::view_run: return Done{};
    case Permission::view_node:
      return allow_if(!caller.scope, "only an admin or a token may ask about the node");
    case Permission::operate:
    case Permission::operate_run:
      return allow_if(caller.role >= AccessRole::operate,
                      "a viewer may only read; this needs the role operator");
    case Permission::admin:
      return allow_if(caller.role == AccessRole::admin && !caller.scope,
                      "this needs the role admin");
    case Permission::owner: break;
  }
  return allow_if(caller.is_owner, "this can be asked only on the node's own socket");
}

std::vector<std::string> patterns_within(const Trigger& rule, const RepositoryScope& scope) {
  auto patterns = patterns_of(rule);
  std::erase_if(patterns, [&](const auto& pattern) {
    return rule.forge_name() != scope.forge || !matches_any(pattern, scope);
  });
  return patterns;
}

RepositorySurvey survey_within(RepositorySurvey survey, const Scope& scope) {
  if (scope) {
    std::erase_if(survey.found, [&](const RepositoryRef& found) {
      return !covers(scope, RepositoryName{scope->forge, found.full_name});
    });
    std::erase_if(survey.failed,
                  [&](const auto& failed) { return !matches_any(failed.first, *scope); });
  }
  return survey;
}

std::vector<std::string> visible_rules(const Config& config, const Scope& scope) {
  std::vector<std::string> ids;
  for (const auto& rule : config.triggers) {
    if (!scope || !patterns_within(rule, *scope).empty()) {
      ids.push_back(rule.id);
    }
  }
  return ids;
}

Result<std::string> as_rule_request(const std::string& body, const Config& config,
                                    const Scope& scope) {
  const auto json = parse_foreign(body);
  const auto& trigger = lenient::member(json, "trigger");
  const std::size_t members = !scope && json.contains("key") ? 2 : 1;
  if (!trigger.is_string() || json.size() != members) {
    return fail(
        Fault::forbidden,
        R"(this needs the role admin; an operator may only name a rule, as {"trigger": ID})");
  }
  const auto is_named = [&](const Trigger& rule) {
    return rule.id == lenient::text_of(trigger) && std::holds_alternative<CronRule>(rule.on) &&
           !patterns_within(rule, *scope).empty();
  };
  if (scope && std::ranges::none_of(config.triggers, is_named)) {
    return fail(Fault::not_found, "your repositories have no cron rule named " +
                                      reading::quote(lenient::text_of(trigger)));
  }
  return to_text(json);
}

std::vector<std::string> known_repositories(const ForgeName& forge, const Config& config,
                                            const std::vector<RepositoryName>& stored) {
  std::map<std::string, std::string> names;
  const auto add = [&](const std::string& name) {
    if (!is_glob(name)) {
      names.try_emplace(folded_name(name), name);
    }
  };
  for (const auto& known : stored) {
    if (known.forge == forge) {
      add(known.repository);
    }
  }
  if (const auto settings = config.forges.find(forge); settings != config.forges.end()) {
    std::ranges::for_each(settings->second.repos, add);
  }
  for (const auto& rule : config.triggers) {
    if (rule.forge_name() == forge) {
      std::ranges::for_each(patterns_of(rule), add);
    }
  }
  std::vector<std::string> list;
  list.reserve(names.size());
  for (auto& [folded, name] : names) {
    list.push_back(std::move(name));
  }
  return list;
}

}  // namespace troupe
