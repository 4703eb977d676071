#pragma once

#include "config/manifest.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {

// Adds what an agent needs to its command and its material.
Checked<Done> prepare_agent(AgentProtocol protocol, const Briefing& briefing,
                            WorkerCommand& command, Material& material);

}  // namespace troupe
