#pragma once

#include "actors/worker/launch/launch_services.hpp"

// These two functions are all that a launch knows of `setup` and `check`.
namespace troupe {

// Fills in `context.project`, once the attempt's set-up is ready.
LaunchStep<Done> prepare_project(LaunchContext& context, const LaunchServices& services);

// Adds to an attempt's status what its set-up and its check have come to.
AttemptStatus with_project_status(AttemptStatus status, const Assignment& job,
                                  const AttemptFolder& folder, const KeeperServices& services);

}  // namespace troupe
