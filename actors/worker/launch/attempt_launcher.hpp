#pragma once

#include "actors/worker/launch/launch_services.hpp"
#include "messages/attempt_status.hpp"
#include "messages/run.hpp"

namespace troupe {

// Does the work of Runtime::start_or_adopt, and blocks meanwhile.
Result<AttemptStatus> start_or_adopt_attempt(const Assignment& job, const Config& config,
                                             const LaunchServices& services);

}  // namespace troupe
