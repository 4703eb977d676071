#include "drivers/agents/agent_launch.hpp"

#include "drivers/agents/instructions.hpp"
#include "drivers/agents/pi/pi_launch.hpp"

namespace troupe {

Checked<Done> prepare_agent(AgentProtocol protocol, const Briefing& briefing,
                            WorkerCommand& command, Material& material) {
  const auto& folder = briefing.folder;
  if (material.files[folder.prompt()].find_first_not_of(" \t\r\n") == std::string::npos) {
    return refuse(Reason::task_missing, "an agent needs a `task`, a `flow` or a `command`");
  }
  give_home(briefing, command, material);
  material.files[folder.instructions()] = standing_instructions(briefing);
  switch (protocol) {
    case AgentProtocol::pi: break;
  }
  return prepare_pi(briefing, command, material);
}

}  // namespace troupe
