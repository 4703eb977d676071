#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "drivers/agents/activity_entry.hpp"
#include "drivers/agents/conversation.hpp"

namespace troupe {

// How an agent's events are read. Each agent's folder defines the two functions.
struct Protocol {
  using Converse = std::unique_ptr<Conversation>(AgentInput input,
                                                 std::optional<std::string> model);

  // None for an event that is not this agent's. May throw on one of another shape.
  using Describe = std::optional<Activity>(const nlohmann::json& event);

  std::string_view name;
  Converse* converse;
  Describe* activity_in;
};

std::span<const Protocol> known_protocols();

// The texts of a message's blocks, without the white space around them.
std::string words_in(const nlohmann::json& content);

// A tool's name with the arguments that say most, or else a shell's command.
std::string call_in_words(std::string tool, const nlohmann::json& arguments);

}  // namespace troupe
