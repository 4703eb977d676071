#pragma once

#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "messages/rule_requests.hpp"

// What a forge is asked about repositories and pull requests. These calls block.
namespace troupe {

// People's remarks are read only for a rule's pull request that has ended.
ForgeResult<PullNews> check_pull(forges::Api& api, const OwnPull& pull);

// Expands the globs, and checks those of `pulls` that are in the repositories found. A plain name
// costs no call, since its run's checkout will tell whether it exists.
RepositorySurvey survey_repositories(forges::Api& api, const std::vector<std::string>& patterns,
                                     std::vector<OwnPull> pulls);

}  // namespace troupe
