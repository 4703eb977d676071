#pragma once

#include <string>
#include <vector>

#include "app/api/router.hpp"
#include "config/config.hpp"
#include "messages/access.hpp"

// These rules say what a caller may see and do.
namespace troupe {

// This does not look at the run that a path names.
Result<Done> check_permission(const Caller& caller, Permission permission);

// Lists the repositories of the scope that the rule applies to.
std::vector<std::string> repositories_within(const Trigger& rule, const RepositoryScope& scope);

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
