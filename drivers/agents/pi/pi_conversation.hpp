#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <nlohmann/json_fwd.hpp>

#include "drivers/agents/conversation.hpp"

namespace troupe {

// pi 1.x in RPC mode. Its print mode would hide a handler's throw, and its exit code is 0 even
// when the provider refused every call.
class PiConversation final : public Conversation {
 public:
  // `priced` says that pi was given the model's price, so that a cost of 0 is really free.
  PiConversation(Errand errand, bool priced) : errand_(std::move(errand)), priced_(priced) {}

  Turn open() override;
  Turn on_line(std::string_view line) override;
  Turn on_wake() override;
  void on_exit(int wait_status, std::string_view last_errors) override;

  [[nodiscard]] const AgentReport& report() const override { return report_; }
  [[nodiscard]] const std::string& answer() const override { return answer_; }

 private:
  enum class Phase : std::uint8_t {
    starting,   // Waiting for the list of commands.
    prompting,  // Waiting for pi to take the prompt, or for the handler to return.
    working,
    settling,  // pi was idle a moment ago.
  };

  struct LastMessage {
    std::string stop_reason;
    std::string error;
  };

  Turn on_event(const nlohmann::json& event);
  Turn on_response(const nlohmann::json& response);
  Turn send_errand(const nlohmann::json& commands);
  Turn on_state(const nlohmann::json& state);
  void on_assistant_message(const nlohmann::json& message);
  void on_extension_error(const nlohmann::json& event);
  void add_usage(const nlohmann::json& usage);
  void update_cost();
  Turn conclude();
  Turn conclude(Reason reason, std::string message);

  Errand errand_;
  bool priced_;
  Phase phase_ = Phase::starting;
  AgentReport report_;
  double cost_ = 0;
  std::string answer_;
  bool used_tools_ = false;
  std::optional<LastMessage> last_;
  std::optional<std::pair<Reason, std::string>> handler_failure_;
};

// Tells a refused key and an empty account, which are final, from faults that may pass.
Reason classify_provider_error(std::string_view message);

}  // namespace troupe
