#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/manifest.hpp"
#include "drivers/agents/launch_context.hpp"

namespace troupe {

// Describes an agent to the node. Each agent's folder defines one, as `agent`.
struct Agent {
  std::string_view title;
  std::string_view package;     // This is its name on npm.
  std::array<int, 3> oldest;    // A newer major version is not supported either.
  std::pair<int, int> node{};   // The oldest Node.js that runs it, if it is a script.
  std::optional<ModelApi> api;  // This is set if the agent speaks only one API.
  bool runs_commands = false;
  // Any other agent is stopped before its next model call, and resumed with the message.
  bool takes_messages_at_work = false;
  // These words of its command line are Troupe's to set, or would keep it from talking to Troupe.
  std::span<const std::string_view> reserved_args;

  // Tells the agent its provider, its standing instructions and the conversation to resume.
  Checked<Done> (*prepare)(const LaunchContext&, WorkerCommand&, AttemptFiles&) = nullptr;
};

struct KnownAgent {
  std::string_view name;  // Its protocol and its built-in driver have this name.
  const Agent* agent;
};

std::span<const KnownAgent> known_agents();

// Returns null for a driver that starts no agent.
const KnownAgent* agent_of(const Manifest& driver);

// Says why the agent cannot work with the run's provider, if it cannot.
std::optional<std::string> api_mismatch(const Agent& agent, const RunSpec& spec,
                                        const Config& config);

// Says what is wrong with a run's `args`, and what to do, if the agent cannot be given them.
std::optional<std::string> objection_to_args(const Agent& agent,
                                             const std::vector<std::string>& args);

// Returns the config's settings for the run's model. They are empty for a run without a model.
Model model_for(const LaunchContext& context);

// Says whether a later run may resume this run's conversation.
bool keeps_conversation(const LaunchContext& context);

}  // namespace troupe
