#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actors/worker/launch/job_layout.hpp"
#include "actors/worker/launch/launch.hpp"
#include "drivers/forges/forge_clients.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {

// What a launch needs from the node that makes it.
struct LaunchServices {
  const Host& host;
  std::function<Checked<SandboxSupport>()> sandbox_support;
  std::function<void(pid_t)> reap;  // Gets each keeper's pid, also of one that fails to begin.
  ForgeClients* forges = nullptr;
};

struct Launch {
  AttemptFiles attempt_files;
  std::optional<KeeperPlan> plan;  // None for a run that starts nothing.
  std::optional<JobSandbox> sandbox;
};

// Makes the remaining free checks, and works out what to write and what to start.
Checked<Launch> plan_launch(const LaunchContext& context, const LaunchServices& services);

// The variable by which an attempt's processes are known once their keeper is gone.
std::string orphan_mark(const AttemptFolder& folder);

// Kills the processes that have this NAME=VALUE, and those below them. Whether there were any.
// They are not sought by pid, since that may by now be another process's.
bool kill_orphans(const std::string& mark);

// Builds the sandbox, and makes the plan start its worker inside.
Result<Done> wrap_in_sandbox(KeeperPlan& plan, const JobSandbox& sandbox);

// Starts a keeper that inherits `lock`, and waits until it has begun.
Result<Done> start_keeper(const LaunchServices& services, const KeeperPlan& plan, const Fd& lock);

}  // namespace troupe
