#include "drivers/agents/protocols.hpp"

#include <array>

#include "drivers/json.hpp"

namespace troupe {

#define AGENT(folder, name)       \
  namespace folder {              \
  Protocol::Converse converse;    \
  Protocol::Describe activity_in; \
  Protocol::IsQuiet is_quiet;     \
  }
#include "builtin_agents.inc"
#undef AGENT

std::span<const Protocol> known_protocols() {
#define AGENT(folder, name) Protocol{name, folder::converse, folder::activity_in, folder::is_quiet},
  static constexpr std::array protocols{
#include "builtin_agents.inc"
  };
#undef AGENT
  return protocols;
}

std::string words_in(const Json& content) {
  std::string text;
  for (const auto& block : content) {  // A string is its own only item.
    if (block.is_string()) {
      text += block.get<std::string>();
    } else if (block.is_object()) {
      text += block.value("text", "");
    }
  }
  constexpr const char* space = " \t\r\n";
  return text.erase(text.find_last_not_of(space) + 1).erase(0, text.find_first_not_of(space));
}

std::optional<std::string> call_id(const Json& object, const char* key) {
  const auto id = object.find(key);
  return id != object.end() && id->is_string() ? std::optional(id->get<std::string>())
                                               : std::nullopt;
}

std::string call_in_words(std::string tool, const Json& arguments) {
  if (tool == "bash" || tool == "Bash") {
    return arguments.value("command", "");
  }
  for (const char* key :
       {"pattern", "path", "file_path", "notebook_path", "url", "query", "skill", "description"}) {
    if (const auto value = arguments.find(key); value != arguments.end() && value->is_string()) {
      tool += ' ' + value->get<std::string>();
    }
  }
  return tool;
}

}  // namespace troupe
