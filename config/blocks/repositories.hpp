#pragma once

#include <optional>

#include "config/config.hpp"
#include "config/document/value.hpp"
#include "messages/repository_choice.hpp"

namespace troupe::reading {

// Reads where a run works that no event starts. With `repository` that is on a forge, and `spec`
// loses the default folder. Without it, this returns nothing and reports any key for a forge.
std::optional<RepositoryChoice> read_repository_choice(Fields& run, const Config& config,
                                                       RunSpec& spec);

// Reads one full name or glob, or a list of them.
std::vector<std::string> read_repository_names(const Value& value);

ActionLimits read_action_limits(Fields& run, Publish publish);
std::vector<SubjectKind> read_context(const Value& list);

}  // namespace troupe::reading
