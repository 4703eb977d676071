#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "messages/command.hpp"
#include "messages/evidence.hpp"

namespace troupe {

// An agent is asked either to follow a prompt or to run a slash command.
using AgentInput = std::variant<std::string, Command>;

// The runner logs this, a message's number and a closing brace when the agent takes that message.
// The agent's own events do not tell a person's words from the prompt or from an extension's.
constexpr std::string_view message_mark = R"({"type":"troupe_message","number":)";

// Speaks one agent's protocol, as a state machine without I/O. The runner moves the bytes.
class Conversation {
 public:
  struct Turn {
    std::string send;         // This goes to the agent's standard input.
    bool ends_input = false;  // The input is closed once `send` has been sent.
    bool log = true;          // The line that was read is worth keeping.
    bool alive = false;       // The agent is quiet for a reason that it has given.
    bool report_changed = false;
    std::optional<Duration> wake_after;  // With a result, the agent may linger this long.
  };

  virtual ~Conversation() = default;

  // Call this before `open`. The agent is then set to work only once it has all of these servers.
  void expect_mcp_server(std::string name) { mcp_servers_.push_back(std::move(name)); }

  virtual Turn open() = 0;
  Turn on_line(std::string_view line);
  virtual void on_error_line(std::string_view /*line*/) {}
  virtual Turn on_wake() { return {}; }

  // Passes a person's message on. Returns nothing if the agent cannot take one now.
  std::optional<Turn> say(const std::string& message);

  // The runner calls this if the agent ends before the report has a result.
  void on_exit(int wait_status, std::string_view last_errors);

  // The conversation is over once this has a result.
  [[nodiscard]] const AgentReport& report() const { return report_; }
  [[nodiscard]] const std::string& answer() const { return answer_; }

  // Returns the id in the name of the agent's conversation file, or the empty text if it is
  // unknown.
  [[nodiscard]] const std::string& session() const { return session_; }

 protected:
  // This may throw on JSON of another shape than the agent's.
  virtual Turn on_event(const nlohmann::json& event) = 0;
  virtual void on_exit_code(int code, const std::string& last_errors) = 0;

  // Returns the line that gives a working agent a message, if the agent is ready for one.
  [[nodiscard]] virtual std::optional<std::string> message_line(
      const std::string& /*message*/) const {
    return std::nullopt;
  }

  // The agent has added these words of the user's to its conversation.
  Turn note_user_words(std::string_view words);
  [[nodiscard]] bool has_untaken_messages() const { return !untaken_.empty(); }

  void note_session(std::string id) { session_ = std::move(id); }
  void note_answer(std::string text) { answer_ = std::move(text); }
  void note_tool_call() { ++tool_calls_; }
  void note_denial(std::string_view why);  // The denied call must have been noted before.

  Turn conclude(Reason reason, std::string message);
  Turn conclude_cut_off();
  Turn conclude_without_server(const std::string& name, std::string_view agents_words);

  [[nodiscard]] const std::vector<std::string>& mcp_servers() const { return mcp_servers_; }

  // The agent says that all went well, which it also says when it could do nothing.
  Turn conclude_finished();

 private:
  AgentReport report_;
  std::string answer_;
  std::string session_;
  int tool_calls_ = 0;
  int denials_ = 0;
  std::string first_denial_;
  std::vector<std::string> mcp_servers_;
  std::deque<std::string> untaken_;
};

}  // namespace troupe
