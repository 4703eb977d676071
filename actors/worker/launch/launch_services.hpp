#pragma once

#include "actors/worker/launch/launch_plan.hpp"
#include "drivers/forges/forge_clients.hpp"
#include "drivers/keeper/start_or_adopt.hpp"

namespace troupe {

// What a launch needs from the node that makes it.
struct LaunchServices {
  KeeperServices keepers;
  SandboxProbe sandbox_support;
  ForgeClients& forges;
};

// A step of a launch gives its value, or what the launch is to report in place of starting.
template <class T>
using LaunchStep = tl::expected<T, Result<PreparedStart>>;

inline tl::unexpected<Result<PreparedStart>> stop_with(PreparedStart start) {
  return tl::unexpected<Result<PreparedStart>>(std::move(start));
}

// Cancelling makes the step that it cuts short fail, and that failure is no refusal.
tl::unexpected<Result<PreparedStart>> stop_refused(Refusal refusal);

// Only a storage failure can get better by waiting, so any other failure ends the attempt.
tl::unexpected<Result<PreparedStart>> stop_failed(Reason reason, const Failure& failure);

}  // namespace troupe
