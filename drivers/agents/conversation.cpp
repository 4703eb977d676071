#include "drivers/agents/conversation.hpp"

#include <csignal>

#include <sys/wait.h>

#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

using Turn = Conversation::Turn;

Turn Conversation::on_line(std::string_view line) {
  if (report_.result) {
    return {};
  }
  try {
    return on_event(Json::parse(line));
  } catch (const Json::exception&) {
    return {};  // Something other than the agent printed this line.
  }
}

std::optional<Turn> Conversation::say(const std::string& message) {
  auto line = report_.result ? std::nullopt : message_line(message);
  if (!line) {
    return std::nullopt;
  }
  untaken_.emplace_back(reading::trim(message));
  return Turn{.send = std::move(*line)};
}

// An agent may join several messages into one.
Turn Conversation::note_user_words(std::string_view words) {
  Turn turn;
  for (std::size_t at = 0;
       !untaken_.empty() && (at = words.find(untaken_.front(), at)) != std::string_view::npos;) {
    at += untaken_.front().size();
    untaken_.pop_front();
    ++report_.messages_taken;
    turn.report_changed = true;
  }
  return turn;
}

void Conversation::on_exit(int wait_status, std::string_view last_errors) {
  const int code = WEXITSTATUS(wait_status);
  if (WIFSIGNALED(wait_status)) {
    report_.signal = WTERMSIG(wait_status);
  } else if (code == 128 + SIGTERM || code == 128 + SIGHUP) {
    report_.signal = code - 128;  // Agents catch these two, and exit with their number.
  } else {
    on_exit_code(code, std::string(last_errors));
  }
}

void Conversation::note_denial(std::string_view why) {
  if (denials_++ == 0) {
    first_denial_ = why.substr(0, why.find('\n'));
  }
}

Turn Conversation::conclude(Reason reason, std::string message) {
  report_.result = reason;
  report_.message = std::move(message);
  return {.report_changed = true};
}

Turn Conversation::conclude_cut_off() {
  return conclude(Reason::length, "the answer was cut off at the model's output limit");
}

Turn Conversation::conclude_without_server(const std::string& name, std::string_view agents_words) {
  return conclude(Reason::mcp_failed, "the MCP server \"" + name +
                                          "\" answered Troupe, but did not start for the agent: " +
                                          std::string(agents_words));
}

Turn Conversation::conclude_finished() {
  const bool is_silent = answer_.find_first_not_of(" \t\r\n") == std::string::npos;
  if (is_silent && tool_calls_ == 0) {
    return conclude(Reason::no_terminal_message, "the model said nothing and did nothing");
  }
  // Models do end a turn so when their work is done, and a retry would pay for it twice.
  if (denials_ == 0) {
    return conclude(Reason::stop, is_silent ? "it ended without a last word" : "");
  }
  if (denials_ >= tool_calls_) {
    return conclude(Reason::config,
                    "every tool that the model called was denied: " + first_denial_);
  }
  return conclude(Reason::stop, std::to_string(denials_) + " of " + std::to_string(tool_calls_) +
                                    " tool calls were denied: " + first_denial_);
}

}  // namespace troupe
