#pragma once

#include "drivers/agents/launch_context.hpp"

namespace troupe {

// Adds the run's MCP servers to an agent's command, and grants the job the secrets in their `env`.
// The job must have been given its home.
Checked<Done> plan_mcp_servers(const LaunchContext& context, WorkerCommand& command,
                               AttemptFiles& attempt_files);

}  // namespace troupe
