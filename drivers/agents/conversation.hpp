#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <nlohmann/json_fwd.hpp>

#include "messages/command.hpp"
#include "messages/evidence.hpp"

namespace troupe {

// What an agent is asked to do: follow a prompt, or run a slash command.
using AgentInput = std::variant<std::string, Command>;

// One agent's protocol, as a state machine without I/O. The runner moves the bytes.
class Conversation {
 public:
  struct Turn {
    std::string send;         // To the agent's standard input.
    bool ends_input = false;  // Once that has been sent.
    bool log = true;          // Whether the line that was read is worth keeping.
    bool alive = false;       // The agent is quiet for a reason that it has given.
    bool report_changed = false;
    std::optional<Duration> wake_after;  // Beside a result, how long the agent may linger.
  };

  virtual ~Conversation() = default;

  virtual Turn open() = 0;
  Turn on_line(std::string_view line);
  virtual void on_error_line(std::string_view /*line*/) {}
  virtual Turn on_wake() { return {}; }

  // The agent ended before the report had a result.
  void on_exit(int wait_status, std::string_view last_errors);

  // The conversation is over once this has a result.
  [[nodiscard]] const AgentReport& report() const { return report_; }
  [[nodiscard]] const std::string& answer() const { return answer_; }

  // The id in the name of the file where the agent keeps the conversation. Empty if unknown.
  [[nodiscard]] const std::string& session() const { return session_; }

 protected:
  // May throw on JSON of another shape than the agent's.
  virtual Turn on_event(const nlohmann::json& event) = 0;
  virtual void on_exit_code(int code, const std::string& last_errors) = 0;

  void note_session(std::string id) { session_ = std::move(id); }
  void note_answer(std::string text) { answer_ = std::move(text); }
  void note_tool_call() { ++tool_calls_; }
  void note_denial(std::string_view why);  // Of a call that has been noted.

  Turn conclude(Reason reason, std::string message);
  Turn conclude_cut_off();

  // The agent says that all went well, which it also says when it could do nothing.
  Turn conclude_finished();

 private:
  AgentReport report_;
  std::string answer_;
  std::string session_;
  int tool_calls_ = 0;
  int denials_ = 0;
  std::string first_denial_;
};

}  // namespace troupe
