#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "drivers/agents/conversation.hpp"

namespace troupe {

// Talks to pi 1.x in RPC mode. Its print mode would hide a handler's exception, and its exit code
// is 0 even when the provider refused every call.
class PiConversation final : public Conversation {
 public:
  PiConversation(AgentInput input, std::optional<std::string> model)
      : input_(std::move(input)), model_(std::move(model)) {}

  Turn open() override;
  void on_error_line(std::string_view line) override;
  Turn on_wake() override;

 private:
  enum class Phase : std::uint8_t {
    starting,   // The runner asks for pi's model, MCP servers and commands.
    prompting,  // pi has yet to take the prompt, or the handler to return.
    working,
    backing_off,  // pi waits before it calls the model again.
    settling,     // pi was idle a moment ago.
  };

  struct LastMessage {
    std::string stop_reason;
    std::string error;
  };

  Turn on_event(const nlohmann::json& event) override;
  void on_exit_code(int code, const std::string& last_errors) override;
  [[nodiscard]] std::optional<std::string> message_line(const std::string& message) const override;
  Turn on_response(const nlohmann::json& response);
  Turn check_model(const nlohmann::json& state);
  Turn check_mcp_servers();
  Turn send_errand(const nlohmann::json& commands);
  Turn on_state(const nlohmann::json& state);
  Turn on_message(const nlohmann::json& message);
  void on_assistant_message(const nlohmann::json& message);
  void on_extension_error(const nlohmann::json& event);
  void on_tool_result(const nlohmann::json& message);
  Turn conclude_idle();

  AgentInput input_;
  std::optional<std::string> model_;
  std::optional<std::string> compat_problem_;
  std::string last_notice_;
  Phase phase_ = Phase::starting;
  int messages_on_their_way_ = 0;
  Duration waited_for_messages_{};
  bool called_model_ = false;
  bool has_taken_prompt_ = false;
  std::optional<LastMessage> last_;
  std::optional<std::pair<Reason, std::string>> handler_failure_;
};

}  // namespace troupe
