#pragma once

#include <functional>
#include <optional>
#include <string>

#include "drivers/runtime/attempt_folder.hpp"
#include "drivers/runtime/forge_lines.hpp"
#include "drivers/runtime/keeper_protocol.hpp"
#include "drivers/runtime/launch.hpp"
#include "drivers/sandbox/job_layout.hpp"

namespace troupe {

// What a launch needs from the node that makes it.
struct Site {
  const Host& host;
  std::function<Checked<SandboxSupport>()> sandbox_support;
  std::function<void(pid_t)> reap;  // Gets each keeper's pid, also of one that fails to begin.
  ForgeLines* forges = nullptr;
};

struct Launch {
  Material material;
  std::optional<KeeperPlan> plan;  // None for a run that starts nothing.
  std::optional<JobSandbox> sandbox;
};

// Makes the remaining free checks, and works out what to write and what to start.
Checked<Launch> plan_launch(const Briefing& briefing, const Site& site);

// The variable by which an attempt's processes are known once their keeper is gone.
std::string orphan_mark(const AttemptFolder& folder);

// Kills the processes that have this NAME=VALUE, and those below them. Whether there were any.
// They are not sought by pid, since that may by now be another process's.
bool kill_orphans(const std::string& mark);

// Builds the sandbox, and makes the plan start its worker inside.
Result<Done> box_in(KeeperPlan& plan, const JobSandbox& sandbox);

// Starts a keeper that inherits `lock`, and waits until it has begun.
Result<Done> start_keeper(const Site& site, const KeeperPlan& plan, const Fd& lock);

}  // namespace troupe
