#pragma once

#include "actors/worker/launch/launch_plan.hpp"
#include "drivers/forges/forge_clients.hpp"
#include "drivers/keeper/start_or_adopt.hpp"
#include "messages/attempt_status.hpp"
#include "messages/run.hpp"

namespace troupe {

// What a launch needs from the node that makes it.
struct LaunchServices {
  KeeperServices keepers;
  SandboxProbe sandbox_support;
  ForgeClients& forges;
};

// Does the work of Runtime::start_or_adopt, and blocks meanwhile.
Result<AttemptStatus> start_or_adopt_attempt(const Assignment& job, const Config& config,
                                             const LaunchServices& services);

}  // namespace troupe
