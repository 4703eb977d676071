#include "drivers/agents/pi/pi_conversation.hpp"

#include <algorithm>
#include <memory>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Turn = Conversation::Turn;

// A handler's call of the model begins a little after the handler has returned, and until then pi
// says that it is idle. So a command is over only when pi is still idle after this long.
constexpr auto settle_time = 500ms;

// A hook may also swallow a message, and nothing tells that from taking long.
constexpr auto hook_timeout = 30s;

std::string line_of(const Json& json) { return to_text(json) + '\n'; }

Turn request(const char* type) { return {.send = line_of({{"id", type}, {"type", type}})}; }

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// pi would take a leading slash for a command, a skill or a prompt template.
std::string as_plain_text(const std::string& prompt) {
  const auto first = prompt.find_first_not_of(" \t\r\n");
  return first != std::string::npos && prompt[first] == '/' ? "Your task:\n\n" + prompt : prompt;
}

bool registered_by_extension(const Json& commands, const std::string& name) {
  return std::ranges::any_of(commands, [&](const Json& command) {
    return command.value("name", "") == name && command.value("source", "") == "extension";
  });
}

}  // namespace

Turn PiConversation::open() { return request("get_state"); }

// pi leaves a message alone that comes after its last turn, and a further attempt then gives it.
std::optional<std::string> PiConversation::message_line(const std::string& message) const {
  return has_taken_prompt_
             ? std::optional(line_of({{"id", "steer"}, {"type", "steer"}, {"message", message}}))
             : std::nullopt;
}

Turn PiConversation::on_event(const Json& event) {
  const auto type = event.value("type", "");
  if (type == "message_update" || type == "tool_execution_update") {
    return {.log = false};  // A later event has the whole text.
  }
  if (type == "response") {
    return on_response(event);
  }
  if (type == "extension_ui_request") {
    last_notice_ =
        event.value("method", "") == "notify" ? event.value("message", "") : last_notice_;
    messages_on_their_way_ += event.value("statusKey", "") == "troupe-message" ? 1 : 0;
    return {.send = line_of(
                {{"type", "extension_ui_response"}, {"id", event.at("id")}, {"cancelled", true}})};
  }
  if (type == "extension_error") {
    on_extension_error(event);
  } else if (type == "turn_start") {
    called_model_ = true;
    last_.reset();
    phase_ = std::min(phase_, Phase::working);
  } else if (type == "message_end") {
    return on_message(event.at("message"));
  } else if (type == "auto_retry_start" && phase_ >= Phase::working) {
    phase_ = Phase::backing_off;
    return on_wake();
  }
  if (phase_ >= Phase::working && (type == "agent_settled" || type == "compaction_end")) {
    phase_ = Phase::working;
    return request("get_state");
  }
  return {};
}

Turn PiConversation::on_response(const Json& response) {
  const auto id = response.value("id", "");
  if (!response.at("success").get<bool>() && id != "steer") {
    return conclude(!called_model_ ? Reason::config : Reason::no_terminal_message,
                    "pi refused a request: " + response.value("error", ""));
  }
  if (id == "get_state" && phase_ == Phase::starting) {
    return check_model(response.at("data"));
  }
  if (id == "mcp" && phase_ == Phase::starting) {
    return check_mcp_servers();
  }
  if (id == "get_commands" && phase_ == Phase::starting) {
    return send_errand(response.at("data").at("commands"));
  }
  if (id == "prompt") {
    phase_ = Phase::working;
    return request("get_state");
  }
  return id == "get_state" ? on_state(response.at("data")) : Turn{};
}

// pi only warns of a `compat` that it cannot take, and then acts as if it had no provider.
void PiConversation::on_error_line(std::string_view line) {
  const auto key = line.find(".compat.");
  if (phase_ == Phase::starting && contains(line, "- providers.") && key != std::string::npos) {
    compat_problem_ = "pi cannot take the model's " + std::string(line.substr(key + 1)) +
                      "; correct it under `providers`";
  }
}

// pi takes --model for a pattern, and settles for any model that contains it. A colon may set off
// a thinking level.
Turn PiConversation::check_model(const Json& state) {
  if (compat_problem_) {
    return conclude(Reason::config, *compat_problem_);
  }
  const auto chosen = state.value("/model/id"_json_pointer, "");
  if (model_ && *model_ != chosen && !model_->starts_with(chosen + ':')) {
    return conclude(Reason::config, "pi would use the model \"" + chosen + "\" in place of \"" +
                                        *model_ + "\"; give the model's exact name");
  }
  return mcp_servers().empty()
             ? request("get_commands")
             : Turn{.send = line_of({{"id", "mcp"}, {"type", "prompt"}, {"message", "/mcp"}})};
}

// A prompt would wait only 10 seconds for a server, and then go on without it. The command /mcp
// waits for all of them, and lists their states in a notice.
Turn PiConversation::check_mcp_servers() {
  for (const auto& name : mcp_servers()) {
    if (!contains('\n' + last_notice_, '\n' + name + ": connected")) {
      return conclude_without_server(name, last_notice_);
    }
  }
  return request("get_commands");
}

Turn PiConversation::send_errand(const Json& commands) {
  const auto* command = std::get_if<Command>(&input_);
  if (command != nullptr && !registered_by_extension(commands, command->name())) {
    return conclude(Reason::command_unregistered,
                    "no pi extension registers /" + command->name() +
                        "; name its file in `extensions`, or put it in the workspace's "
                        ".pi/extensions. Only one extension may use a name");
  }
  phase_ = Phase::prompting;
  const auto message =
      command != nullptr ? command->prompt() : as_plain_text(std::get<std::string>(input_));
  return {.send = line_of({{"id", "prompt"}, {"type", "prompt"}, {"message", message}})};
}

Turn PiConversation::on_state(const Json& state) {
  if (state.value("isStreaming", false) || state.value("isCompacting", false)) {
    phase_ = phase_ == Phase::settling ? Phase::working : phase_;
    return {};
  }
  if (messages_on_their_way_ > 0 && !handler_failure_) {
    waited_for_messages_ += settle_time;
    return waited_for_messages_ <= hook_timeout
               ? Turn{.wake_after = settle_time}
               : conclude(Reason::no_terminal_message,
                          "a message that the handler sent never reached the model");
  }
  const bool prompt_answered = std::holds_alternative<std::string>(input_) && last_;
  if (phase_ == Phase::settling || prompt_answered) {
    return conclude_idle();
  }
  return {.wake_after = settle_time};
}

Turn PiConversation::on_wake() {
  if (phase_ == Phase::backing_off) {
    return {.alive = true, .wake_after = settle_time};
  }
  phase_ = Phase::settling;
  return request("get_state");
}

Turn PiConversation::on_message(const Json& message) {
  const auto role = message.value("role", "");
  if (role == "assistant") {
    on_assistant_message(message);
  } else if (role == "toolResult") {
    on_tool_result(message);
  } else if (role == "user") {
    messages_on_their_way_ = std::max(messages_on_their_way_ - 1, 0);
    has_taken_prompt_ = true;
    return note_user_words(words_in(message.at("content")));
  }
  return {};
}

void PiConversation::on_assistant_message(const Json& message) {
  last_ = {message.value("stopReason", ""), message.value("errorMessage", "")};
  std::string text;
  for (const auto& block : message.at("content")) {
    const auto type = block.value("type", "");
    if (type == "toolCall") {
      note_tool_call();
    } else if (type == "text") {
      text += block.value("text", "");
    }
  }
  note_answer(std::move(text));
}

// pi reports a tool that `--tools` leaves out as an unknown one.
void PiConversation::on_tool_result(const Json& message) {
  const auto text = message.value("/content/0/text"_json_pointer, "");
  if (message.value("isError", false) &&
      text == "Tool " + message.value("toolName", "") + " not found") {
    note_denial(text);
  }
}

// Errors of other hooks are pi's to survive, and stay in the log.
void PiConversation::on_extension_error(const Json& event) {
  const auto during = event.value("event", "");
  const auto error = event.value("error", "");
  if (during == "command") {
    handler_failure_ = {Reason::command_error, "the command's handler threw: " + error};
  } else if (during == "send_user_message" || during == "send_message") {
    const bool no_access = error.starts_with("No API key") || error.starts_with("No model");
    handler_failure_ = {
        no_access ? Reason::provider_auth : Reason::command_error,
        "an extension could not call the model: " + error.substr(0, error.find('\n'))};
  }
}

Turn PiConversation::conclude_idle() {
  const bool is_command = std::holds_alternative<Command>(input_);
  if (is_command && handler_failure_) {
    return conclude(handler_failure_->first, handler_failure_->second);
  }
  if (is_command && !called_model_ && messages_on_their_way_ == 0) {
    return conclude(Reason::command_completed, "");
  }
  const auto [stop_reason, error] = last_.value_or(LastMessage{});
  if (stop_reason == "error") {
    return conclude(Reason::provider_error, error);
  }
  if (stop_reason == "length") {
    return conclude_cut_off();
  }
  if (stop_reason != "stop") {
    return conclude(Reason::no_terminal_message, "pi stopped without a final answer");
  }
  return conclude_finished();
}

void PiConversation::on_exit_code(int code, const std::string& last_errors) {
  if (compat_problem_) {
    conclude(Reason::config, *compat_problem_);
  } else if (code == 0 && phase_ >= Phase::working) {
    conclude_idle();  // An extension may shut pi down when it is done.
  } else {
    const bool in_handler = std::holds_alternative<Command>(input_) && !called_model_;
    const auto reason = in_handler ? Reason::command_error : Reason::no_terminal_message;
    conclude(phase_ == Phase::starting ? Reason::config : reason,
             "pi exited with code " + std::to_string(code) + ": " + last_errors);
  }
}

namespace pi {

std::unique_ptr<Conversation> converse(AgentInput input, std::optional<std::string> model) {
  return std::make_unique<PiConversation>(std::move(input), std::move(model));
}

}  // namespace pi
}  // namespace troupe
