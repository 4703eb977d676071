#pragma once

#include <string>
#include <vector>

#include "app/api/router.hpp"
#include "app/api/run_filter.hpp"
#include "config/config.hpp"
#include "messages/rule_requests.hpp"

// These rules say what a caller may see and do.
namespace troupe {

// This does not look at the run that a path names.
Result<Done> check_permission(const Caller& caller, Permission permission);

// A long list keeps one of the store's few readers from everybody else.
inline int max_list_for(const Caller& caller) {
  return caller.role == AccessRole::admin ? max_list : 1000;
}

// Lists those of the rule's names and globs that match a repository of the scope.
std::vector<std::string> patterns_within(const Trigger& rule, const RepositoryScope& scope);

// A caller with a scope fires a rule only there. The survey must be of the scope's forge.
RepositorySurvey survey_within(RepositorySurvey survey, const Scope& scope);

// Lists the ids of the rules that apply to anything within the scope.
std::vector<std::string> visible_rules(const Config& config, const Scope& scope);

// Checks that the body is `{"trigger": ID}` for a rule that the caller sees, and writes it anew. A
// caller with a scope may give no key, since a key would replay another's run.
Result<std::string> as_rule_request(const std::string& body, const Config& config,
                                    const Scope& scope);

// Lists a forge's repositories that the store knows or that the config names, each once.
std::vector<std::string> known_repositories(const ForgeName& forge, const Config& config,
                                            const std::vector<RepositoryName>& stored);

}  // namespace troupe
