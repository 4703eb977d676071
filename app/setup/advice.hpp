#pragma once

#include <string>

#include "drivers/agents/agent.hpp"

// `init` and `doctor` both give this advice.
namespace troupe::setup {

constexpr const char* no_subscriptions = "an API key is needed; subscription logins do not work";

inline std::string install_command(const Agent& agent) {
  return "npm install -g " + std::string(agent.package) + '@' + std::to_string(agent.oldest[0]);
}

}  // namespace troupe::setup
