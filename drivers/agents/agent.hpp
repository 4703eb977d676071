#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "config/manifest.hpp"
#include "drivers/agents/launch_context.hpp"

namespace troupe {

// What the node knows of an agent. Each agent's folder defines one, as `agent`.
struct Agent {
  std::string_view title;
  std::string_view package;     // On npm.
  std::array<int, 3> oldest;    // Another major version will not do either.
  std::pair<int, int> node{};   // The oldest Node.js, where it is installed as a script.
  std::optional<ModelApi> api;  // If it speaks only one.
  bool runs_commands = false;

  // Tells it its provider, its standing instructions and the conversation to go on with.
  Checked<Done> (*prepare)(const LaunchContext&, WorkerCommand&, AttemptFiles&) = nullptr;
};

struct KnownAgent {
  std::string_view name;  // Of its protocol, and of its built-in driver.
  const Agent* agent;
};

std::span<const KnownAgent> known_agents();

// None for a driver that starts no agent.
const KnownAgent* agent_of(const Manifest& driver);

// Why the agent cannot work with the run's provider, if so.
std::optional<std::string> api_mismatch(const Agent& agent, const RunSpec& spec,
                                        const Config& config);

// What the config says of the run's model, which is nothing for a run without one.
Model model_for(const LaunchContext& context);

// Whether a later run may go on with this run's conversation.
bool keeps_conversation(const LaunchContext& context);

// The one that this run goes on with, as the earlier job left it.
std::optional<std::string> earlier_conversation(const LaunchContext& context);

}  // namespace troupe
