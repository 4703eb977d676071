#pragma once

#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::forgejo {

ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& repository,
                                              Instant since);

ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update);

ForgeEvent as_delivered(ForgeEvent polled);

}  // namespace troupe::forges::forgejo
