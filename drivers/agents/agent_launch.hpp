#pragma once

#include "config/manifest.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {

// Turns the manifest's command into one that runs the agent under the runner, and adds what the
// agent needs to the material. It makes the free checks that are particular to agents.
Checked<Done> prepare_agent(AgentProtocol protocol, const Briefing& briefing,
                            WorkerCommand& command, Material& material);

}  // namespace troupe
