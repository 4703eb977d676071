#pragma once

#include <optional>
#include <vector>

#include "drivers/forges/rest.hpp"

// These calls look for settings on GitHub that would make runs fail or never start. A setting that
// cannot be read is no finding.
namespace troupe::forges::github {

std::vector<Finding> check_rulesets(const Rest& rest, const Rehearsal& rehearsal);

// Only an administrator may list a repository's webhooks.
std::optional<Finding> check_repository_hooks(const Rest& rest, const Rehearsal& rehearsal);

// `app` has the App's own JWT.
std::optional<Finding> check_app_hook(const Rest& app);

}  // namespace troupe::forges::github
