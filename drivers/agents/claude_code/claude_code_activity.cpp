#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::claude_code {

bool is_quiet(std::string_view line) {
  return line.starts_with(R"({"type":"system","subtype":"init",)") ||
         line.starts_with(R"({"type":"stream_event",)");
}

std::optional<Activity> activity_in(const Json& event) {
  using enum ActivityEntry::Kind;
  if (!event.contains("session_id")) {
    return std::nullopt;
  }
  const auto type = event.value("type", "");
  if (type == "system" && event.value("subtype", "") == "api_retry") {
    return Activity{{error, as_words(event.at("error")) + "; trying again"}};
  }
  Activity entries;
  if ((type != "assistant" && type != "user") || event.value("isReplay", false)) {
    return entries;
  }
  for (const auto& block : event.at("message").at("content")) {
    const auto kind = block.value("type", "");
    if (kind == "text" && type == "assistant") {
      entries.push_back({event.contains("error") ? error : said, words_in(block.at("text"))});
    } else if (kind == "tool_use") {
      entries.push_back(
          {ran, call_in_words(block.at("name"), block.at("input")), call_id(block, "id")});
    } else if (kind == "tool_result") {
      entries.push_back({block.value("is_error", false) ? error : result,
                         words_in(block.value("content", Json())), call_id(block, "tool_use_id")});
    }
  }
  return entries;
}

}  // namespace troupe::claude_code
