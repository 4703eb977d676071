#pragma once

#include <functional>
#include <optional>

#include "drivers/runtime/keeper_protocol.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {

struct Launch {
  Material material;
  std::optional<KeeperPlan> plan;  // None for a driver that starts nothing.
};

// Makes every free check, and works out what to write and what to start.
Checked<Launch> plan_launch(const Assignment& job, const Config& config, const Host& host);

// Starts a keeper that inherits `lock`, and waits until it has begun. `reap` gets its pid, also
// when it then fails to begin.
Result<Done> start_keeper(const Host& host, const KeeperPlan& plan, const Fd& lock,
                          const std::function<void(pid_t)>& reap);

}  // namespace troupe
