#pragma once

#include <functional>
#include <optional>

#include "actors/worker/launch/job_layout.hpp"
#include "actors/worker/launch/launch.hpp"
#include "drivers/keeper/keeper_protocol.hpp"

namespace troupe {

// Says which sandbox this machine can build.
using SandboxProbe = std::function<Checked<SandboxSupport>()>;

struct Launch {
  AttemptFiles attempt_files;
  std::optional<KeeperPlan> plan;  // A run that starts no process has no plan.
  std::optional<JobSandbox> sandbox;
};

// Makes the remaining free checks, and works out what to write and what to start.
Checked<Launch> plan_launch(const LaunchContext& context, const SandboxProbe& probe_support);

}  // namespace troupe
