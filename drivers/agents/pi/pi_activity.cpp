#include <algorithm>
#include <array>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::pi {

// pi repeats each message in several events, which are most of its log.
bool is_quiet(std::string_view line) {
  constexpr auto repeats = std::to_array<std::string_view>(
      {R"({"type":"message_start")", R"({"type":"message_update")", R"({"type":"turn_start")",
       R"({"type":"turn_end")", R"({"type":"agent_end")", R"({"type":"tool_execution_update")",
       R"({"type":"message_end","message":{"role":"toolResult")",
       R"({"type":"message_end","message":{"role":"system")",
       R"({"type":"message_end","message":{"role":"user")"});
  return std::ranges::any_of(repeats, [&](auto start) { return line.starts_with(start); });
}

std::optional<Activity> activity_in(const Json& event) {
  using enum ActivityEntry::Kind;
  const auto type = event.value("type", "");
  if (type == "message_end" && event.at("message").value("role", "") == "assistant") {
    const auto& message = event["message"];
    return Activity{{said, words_in(message.value("content", Json()))},
                    {error, message.value("errorMessage", "")}};
  }
  if (type == "tool_execution_start") {
    return Activity{
        {ran, call_in_words(event.at("toolName"), event.at("args")), call_id(event, "toolCallId")}};
  }
  if (type == "tool_execution_end") {
    return Activity{{event.value("isError", false) ? error : result,
                     words_in(event.at("result").value("content", Json())),
                     call_id(event, "toolCallId")}};
  }
  if (type == "extension_error") {
    return Activity{{error, event.value("error", "")}};
  }
  // A record whose type starts with one of these says nothing new.
  constexpr auto quiet = std::to_array<std::string_view>(
      {"response", "agent_", "turn_", "message_", "tool_execution_", "queue_update",
       "entry_appended", "session", "thinking_level", "compaction_", "auto_retry_",
       "summarization_", "extension_"});
  const bool is_known =
      std::ranges::any_of(quiet, [&](auto start) { return type.starts_with(start); });
  return is_known ? std::optional(Activity{}) : std::nullopt;
}

}  // namespace troupe::pi
