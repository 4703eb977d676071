#pragma once

#include <vector>

#include "drivers/forges/gitlab/members.hpp"
#include "drivers/forges/rest.hpp"

// Api and Driver describe these.
namespace troupe::forges::gitlab {

ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& project,
                                              Instant since);

// This takes three calls for an issue and four for a merge request, unless a list has more pages.
ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update, KnownBots& bots);

ForgeEvent as_delivered(ForgeEvent polled);

}  // namespace troupe::forges::gitlab
