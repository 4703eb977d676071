#include <algorithm>
#include <array>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::pi {

std::optional<Deeds> deeds_in(const Json& event) {
  using enum Deed::Kind;
  const auto type = event.value("type", "");
  if (type == "message_end" && event.at("message").value("role", "") == "assistant") {
    const auto& message = event["message"];
    return Deeds{{said, words_in(message.value("content", Json()))},
                 {error, message.value("errorMessage", "")}};
  }
  if (type == "tool_execution_start") {
    return Deeds{{ran, call_in_words(event.at("toolName"), event.at("args"))}};
  }
  if (type == "tool_execution_end") {
    return Deeds{{event.value("isError", false) ? error : result,
                  words_in(event.at("result").value("content", Json()))}};
  }
  if (type == "extension_error") {
    return Deeds{{error, event.value("error", "")}};
  }
  // The records that say nothing new, by the start of their type.
  constexpr auto quiet = std::to_array<std::string_view>(
      {"response", "agent_", "turn_", "message_", "tool_execution_", "queue_update",
       "entry_appended", "session", "thinking_level", "compaction_", "auto_retry_",
       "summarization_", "extension_"});
  const bool is_quiet =
      std::ranges::any_of(quiet, [&](auto start) { return type.starts_with(start); });
  return is_quiet ? std::optional(Deeds{}) : std::nullopt;
}

}  // namespace troupe::pi
