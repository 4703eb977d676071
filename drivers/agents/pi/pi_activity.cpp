#include <algorithm>
#include <array>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::pi {

std::optional<Activity> activity_in(const Json& event) {
  using enum ActivityEntry::Kind;
  const auto type = event.value("type", "");
  if (type == "message_end" && event.at("message").value("role", "") == "assistant") {
    const auto& message = event["message"];
    return Activity{{said, words_in(message.value("content", Json()))},
                    {error, message.value("errorMessage", "")}};
  }
  if (type == "tool_execution_start") {
    return Activity{{ran, call_in_words(event.at("toolName"), event.at("args"))}};
  }
  if (type == "tool_execution_end") {
    return Activity{{event.value("isError", false) ? error : result,
                     words_in(event.at("result").value("content", Json()))}};
  }
  if (type == "extension_error") {
    return Activity{{error, event.value("error", "")}};
  }
  // A record whose type starts with one of these says nothing new.
  constexpr auto quiet = std::to_array<std::string_view>(
      {"response", "agent_", "turn_", "message_", "tool_execution_", "queue_update",
       "entry_appended", "session", "thinking_level", "compaction_", "auto_retry_",
       "summarization_", "extension_"});
  const bool is_quiet =
      std::ranges::any_of(quiet, [&](auto start) { return type.starts_with(start); });
  return is_quiet ? std::optional(Activity{}) : std::nullopt;
}

}  // namespace troupe::pi
