#pragma once

#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "drivers/posix/host.hpp"
#include "messages/rule_requests.hpp"

// What a forge is asked about repositories and pull requests. These calls block.
namespace troupe {

// People's remarks are read only for a rule's pull request that has ended.
ForgeResult<PullNews> check_pull(forges::Api& api, const OwnPull& pull);

// Returns the event for a conflict, if git finds one. A forge's own word is only a hint, since it
// may be out of date, or stand for a draft.
ForgeResult<std::optional<ForgeEvent>> find_conflict(forges::Api& api, const OwnPull& pull,
                                                     const Host& host, const Config& config);

// Expands the globs, and checks those of `pulls` that are in the repositories found. A plain name
// costs no call, since its run's checkout will tell whether it exists.
RepositorySurvey survey_repositories(forges::Api& api, const std::vector<std::string>& patterns,
                                     std::vector<OwnPull> pulls);

}  // namespace troupe
