#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::codex {
namespace {

using enum ActivityEntry::Kind;

// Returns nothing unless the text is a single word of the shell.
std::optional<std::string> unquoted_word(std::string_view word) {
  std::string text;
  char quote = 0;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const char c = word[at];
    if (c == '\\' && quote != '\'' && at + 1 < word.size()) {
      text += word[++at];
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && c == ' ') {
      return std::nullopt;
    } else {
      text += c;
    }
  }
  return quote == 0 ? std::optional(text) : std::nullopt;
}

// Codex reports the whole line that it starts, as in /bin/bash -c 'COMMAND'.
std::string without_shell(const std::string& line) {
  for (const std::string_view option : {"sh -c ", "sh -lc "}) {
    if (const auto at = line.find(option); at < line.find(' ')) {
      return unquoted_word(line.substr(at + option.size())).value_or(line);
    }
  }
  return line;
}

Activity started(const Json& item) {
  const auto type = item.value("type", "");
  const auto call = call_id(item, "id");
  if (type == "command_execution") {
    return {{ran, without_shell(item.value("command", "")), call}};
  }
  if (!type.ends_with("tool_call")) {
    return {};
  }
  const auto arguments = item.value("arguments", Json());
  const auto tool = item.value("tool", "");
  return {{ran, arguments.is_object() ? call_in_words(tool, arguments) : tool, call}};
}

std::string tool_answer(const Json& item) {
  if (const auto fault = item.value("error", Json()); fault.is_object()) {
    return fault.value("message", "");
  }
  const auto answer = item.value("result", Json());
  return answer.is_object() ? words_in(answer.value("content", Json())) : "";
}

std::string changed_files(const Json& item) {
  std::string lines;
  for (const auto& change : item.at("changes")) {
    lines += (lines.empty() ? "" : "\n") + call_in_words(change.at("kind"), change);
  }
  return lines;
}

// A search and a patch are told once they have ended, since only then are they sure to be known.
Activity completed(const Json& item) {
  const auto type = item.value("type", "");
  const auto call = call_id(item, "id");
  const auto outcome = item.value("status", "completed") == "completed" ? result : error;
  if (type == "agent_message") {
    return {{said, words_in(item.at("text"))}};
  }
  if (type == "command_execution") {
    return {{outcome, words_in(item.at("aggregated_output")), call}};
  }
  if (type.ends_with("tool_call")) {
    return {{outcome, tool_answer(item), call}};
  }
  if (type == "web_search") {
    return {{ran, call_in_words("search", item), call}, {outcome, "", call}};
  }
  if (type == "file_change") {
    return {{ran, changed_files(item), call},
            {outcome, outcome == error ? "The patch was not applied." : "", call}};
  }
  return {};
}

}  // namespace

bool is_quiet(std::string_view line) { return line.starts_with(R"({"type":"item.updated",)"); }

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
  const bool is_known =
      type.starts_with("thread.") || type.starts_with("turn.") || type.starts_with("item.");
  return is_known ? std::optional(Activity{}) : std::nullopt;
}

}  // namespace troupe::codex
