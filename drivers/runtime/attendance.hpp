#pragma once

#include "drivers/runtime/keeper_launch.hpp"
#include "messages/run.hpp"
#include "messages/sighting.hpp"

namespace troupe {

// Runtime::attend, as a blocking call.
Result<Sighting> attend_attempt(const Assignment& job, const Config& config, const Site& site);

}  // namespace troupe
