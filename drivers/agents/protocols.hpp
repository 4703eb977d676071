#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "drivers/agents/activity_entry.hpp"
#include "drivers/agents/conversation.hpp"

namespace troupe {

// Says how an agent's events are read. Each agent's folder defines the three functions.
struct Protocol {
  using Converse = std::unique_ptr<Conversation>(AgentInput input,
                                                 std::optional<std::string> model);

  // This returns nothing for another agent's event, and may throw on an event of another shape.
  using Describe = std::optional<Activity>(const nlohmann::json& event);

  // This tells from its first bytes that a line has no step, which saves parsing it.
  using IsQuiet = bool(std::string_view line);

  std::string_view name;
  Converse* converse;
  Describe* activity_in;
  IsQuiet* is_quiet;
};

std::span<const Protocol> known_protocols();

// Returns the texts of a message's blocks, without the white space around them.
std::string words_in(const nlohmann::json& content);

// Returns the id that the object has under this key, if it has one.
std::optional<std::string> call_id(const nlohmann::json& object, const char* key);

// Returns a tool's name with its most telling arguments, or the command of a shell tool.
std::string call_in_words(std::string tool, const nlohmann::json& arguments);

}  // namespace troupe
