#pragma once

#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

// GitHub's lists and timelines can be behind, and it promises no bound, so this is an estimate.
constexpr auto longest_lag = std::chrono::seconds(20);

ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& repository,
                                              Instant since);

// An issue takes one call and a pull request four, and one more if a stranger may have edited it.
ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update);

}  // namespace troupe::forges::github
