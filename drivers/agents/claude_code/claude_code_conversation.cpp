#include <algorithm>
#include <set>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::claude_code {
namespace {

// Talks to Claude Code in print mode, with JSON lines both ways. Its `subtype` says `success` even
// when the provider refused every call.
class ClaudeCodeConversation final : public Conversation {
 public:
  explicit ClaudeCodeConversation(std::string prompt) : prompt_(std::move(prompt)) {}

  Turn open() override {
    return {.send = question("get_settings") +
                    (mcp_servers().empty() ? user_line(prompt_) : question("mcp_status"))};
  }

  Turn on_wake() override { return {.send = question("mcp_status")}; }

 private:
  static std::string question(const char* subject) {
    return to_text(Json{{"type", "control_request"},
                        {"request_id", subject},
                        {"request", {{"subtype", subject}}}}) +
           '\n';
  }

  // Without `client_composed`, Claude Code would run a leading /command, and inline the file behind
  // an @path.
  static std::string user_line(const std::string& words) {
    return to_text(Json{{"type", "user"},
                        {"client_composed", true},
                        {"message", {{"role", "user"}, {"content", words}}}}) +
           '\n';
  }

  // A message that came before the first model call could not be told from the prompt's echo.
  [[nodiscard]] std::optional<std::string> message_line(const std::string& message) const override {
    return has_taken_prompt_ ? std::optional(user_line(message)) : std::nullopt;
  }

  // Claude Code would call the model without a server that is slow or has failed.
  Turn on_mcp_status(const Json& response) {
    const auto servers = response.value("/response/mcpServers"_json_pointer, Json::array());
    for (const auto& name : mcp_servers()) {
      const auto server = std::ranges::find_if(
          servers, [&](const Json& each) { return each.value("name", "") == name; });
      if (server == servers.end()) {
        return conclude_without_server(name, "Claude Code left it out; try another name");
      }
      const auto status = server->value("status", "");
      if (status == "pending") {
        return {.log = false, .wake_after = std::chrono::milliseconds(100)};
      }
      if (status != "connected") {
        return conclude_without_server(name, server->value("error", status));
      }
    }
    return {.send = user_line(prompt_), .log = false};
  }

  Turn on_event(const Json& event) override {
    const auto type = event.value("type", "");
    if (type == "result") {
      return on_result(event);
    }
    if (event.value("/response/request_id"_json_pointer, "") == "mcp_status") {
      return on_mcp_status(event.at("response"));
    }
    if (event.value("/response/request_id"_json_pointer, "") == "get_settings") {
      ask_rules_ = event.value("/response/response/effective/permissions/ask"_json_pointer,
                               std::set<std::string>());
    }
    if (type == "control_response") {  // Claude Code also echoes the runner's own responses.
      return {.log = false};
    }
    if (type == "control_request") {
      return on_permission_prompt(event);
    }
    if (type == "system") {
      on_notice(event);
    } else if (type == "assistant") {
      on_assistant_message(event);
    } else if (type == "user" && event.value("isReplay", false)) {
      has_taken_prompt_ = true;
      return note_user_words(words_in(event.at("message").at("content")));
    } else if (type == "user") {
      on_tool_results(event.at("message").at("content"));
    }
    return {};
  }

  // A project that wants to be asked before every use of a tool has a person at a terminal in
  // mind. A rule for certain commands or files, and Claude Code's own checks, single out a danger.
  [[nodiscard]] bool may_approve(const Json& request) const {
    const auto tool =
        request.value("/matched_ask_rule/tool_name"_json_pointer, request.value("tool_name", ""));
    return (ask_rules_.contains(tool) || ask_rules_.contains(tool + "(*)")) &&
           !request.contains("/matched_ask_rule/rule_content"_json_pointer) &&
           request.value("decision_reason_type", "") != "safetyCheck";
  }

  Turn on_permission_prompt(const Json& event) {
    const auto& request = event.at("request");
    Json decision{{"behavior", "allow"}, {"updatedInput", request.value("input", Json::object())}};
    if (!may_approve(request)) {
      const auto why = request.value("tool_name", "a tool") +
                       " needs a person's approval, and the run is unattended: " +
                       request.value("description", "");
      note_denial(why);
      decision = {{"behavior", "deny"}, {"message", why}};
    }
    const Json response{
        {"subtype", "success"}, {"request_id", event.at("request_id")}, {"response", decision}};
    return {.send = to_text(Json{{"type", "control_response"}, {"response", response}}) + '\n'};
  }

  void on_notice(const Json& event) {
    const auto subtype = event.value("subtype", "");
    if (subtype == "init") {
      note_session(event.value("session_id", ""));
    } else if (subtype == "permission_denied") {
      note_denial(event.value("message", ""));
    }
  }

  // Claude Code reports its own errors as messages of the model, and passes on those of sub-agents.
  void on_assistant_message(const Json& event) {
    const bool is_own = event.value("parent_tool_use_id", Json()).is_null();
    if (event.contains("error")) {
      cut_off_ = is_own && event["error"] == "max_output_tokens";
      return;
    }
    for (const auto& block : event.at("message").at("content")) {
      const auto type = block.value("type", "");
      if (type == "tool_use") {
        note_tool_call();
      } else if (type == "text" && is_own) {
        note_answer(block.value("text", ""));
      }
    }
  }

  // Claude Code reports a tool that is denied as a whole as an unknown one.
  void on_tool_results(const Json& blocks) {
    for (const auto& block : blocks) {
      const auto text = block.value("is_error", false) ? as_words(block.at("content")) : "";
      if (text.starts_with("<tool_use_error>Error: No such tool available")) {
        const auto start = text.find('>') + 1;
        note_denial(text.substr(start, text.rfind('<') - start));
      }
    }
  }

  Turn on_result(const Json& result) {
    if (!result.value("is_error", false)) {
      note_answer(result.value("result", ""));
      // Claude Code begins a further turn for a message that came too late for this one.
      return has_untaken_messages() ? Turn{} : conclude_finished();
    }
    if (cut_off_) {
      return conclude_cut_off();
    }
    if (const auto said = result.value("result", Json()); said.is_string()) {
      return conclude(Reason::provider_error, said);
    }
    const auto errors = result.value("errors", Json::array());
    return conclude(session().empty() ? Reason::config : Reason::no_terminal_message,
                    "Claude Code stopped: " +
                        (errors.empty() ? result.value("subtype", "") : as_words(errors.front())));
  }

  void on_exit_code(int code, const std::string& last_errors) override {
    conclude(session().empty() ? Reason::config : Reason::no_terminal_message,
             "Claude Code exited with code " + std::to_string(code) + ": " + last_errors);
  }

  std::string prompt_;
  std::set<std::string> ask_rules_;
  bool cut_off_ = false;
  bool has_taken_prompt_ = false;
};

}  // namespace

std::unique_ptr<Conversation> converse(AgentInput input, std::optional<std::string> /*model*/) {
  return std::make_unique<ClaudeCodeConversation>(std::get<std::string>(std::move(input)));
}

}  // namespace troupe::claude_code
