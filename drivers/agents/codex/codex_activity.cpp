#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::codex {
namespace {

using enum ActivityEntry::Kind;

// Codex reports the whole line that it starts, as in /bin/bash -c 'COMMAND'.
std::string without_shell(const std::string& line) {
  constexpr std::string_view option = "sh -c ";
  const auto at = line.find(option);
  if (at == std::string::npos || line.find(' ') < at) {
    return line;
  }
  const auto word = line.substr(at + option.size());
  const bool quoted = word.starts_with('\'') && word.find('\'', 1) == word.size() - 1;
  return quoted ? word.substr(1, word.size() - 2) : word;
}

Activity started(const Json& item) {
  const auto type = item.value("type", "");
  if (type == "command_execution") {
    return {{ran, without_shell(item.value("command", ""))}};
  }
  return type.ends_with("tool_call") ? Activity{{ran, item.value("tool", "")}} : Activity{};
}

Activity completed(const Json& item) {
  const auto type = item.value("type", "");
  const bool failed = item.value("status", "completed") != "completed";
  if (type == "agent_message") {
    return {{said, words_in(item.at("text"))}};
  }
  if (type == "command_execution") {
    return {{failed ? error : result, words_in(item.at("aggregated_output"))}};
  }
  if (type == "web_search") {
    return {{ran, call_in_words("search", item)}};
  }
  Activity changes;
  for (const auto& change : item.value("changes", Json())) {
    changes.push_back({failed ? error : ran, call_in_words(change.at("kind"), change)});
  }
  return changes;
}

}  // namespace

std::optional<Activity> activity_in(const Json& event) {
  const auto type = event.value("type", "");
  if (type == "item.started") {
    return started(event.at("item"));
  }
  if (type == "item.completed") {
    return completed(event.at("item"));
  }
  if (type == "error") {
    return Activity{{error, event.at("message")}};
  }
  const bool is_quiet =
      type.starts_with("thread.") || type.starts_with("turn.") || type.starts_with("item.");
  return is_quiet ? std::optional(Activity{}) : std::nullopt;
}

}  // namespace troupe::codex
