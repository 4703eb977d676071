#pragma once

#include "actors/worker/launch/keeper_launch.hpp"
#include "messages/attempt_status.hpp"
#include "messages/run.hpp"

namespace troupe {

// Runtime::attend, as a blocking call.
Result<AttemptStatus> start_or_adopt_attempt(const Assignment& job, const Config& config,
                                             const LaunchServices& services);

}  // namespace troupe
