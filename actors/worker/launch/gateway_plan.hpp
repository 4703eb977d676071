#pragma once

#include <optional>

#include "drivers/agents/launch_context.hpp"
#include "drivers/keeper/gateway_protocol.hpp"

namespace troupe {

// Makes the free checks on a run's model, key and budget, and tells the job how to reach its
// gateway. A job that has neither a model nor a host to reach gets no gateway.
Checked<std::optional<GatewayPlan>> plan_gateway(const LaunchContext& context,
                                                 WorkerCommand& command);

}  // namespace troupe
