#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "messages/command.hpp"
#include "messages/evidence.hpp"

namespace troupe {

// What an agent is asked to do: follow a prompt, or run a slash command.
using Errand = std::variant<std::string, Command>;

// One agent's protocol, as a state machine without I/O. The runner moves the bytes.
class Conversation {
 public:
  struct Turn {
    std::string send;    // To the agent's standard input.
    bool log = true;     // Whether the line that was read is worth keeping.
    bool alive = false;  // The agent is quiet for a reason that it has given.
    bool report_changed = false;
    std::optional<Duration> wake_after;
  };

  virtual ~Conversation() = default;

  virtual Turn open() = 0;
  virtual Turn on_line(std::string_view line) = 0;
  virtual Turn on_wake() = 0;

  // The agent ended before the report had a result.
  virtual void on_exit(int wait_status, std::string_view last_errors) = 0;

  // The conversation is over once this has a result.
  [[nodiscard]] virtual const AgentReport& report() const = 0;
  [[nodiscard]] virtual const std::string& answer() const = 0;
};

}  // namespace troupe
