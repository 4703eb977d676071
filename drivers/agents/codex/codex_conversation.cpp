#include <set>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe::codex {
namespace {

// Returns what follows `mark`, if the text has it.
std::optional<std::string_view> after(std::string_view mark, std::string_view text) {
  const auto at = text.find(mark);
  return at == std::string_view::npos ? std::nullopt : std::optional(text.substr(at + mark.size()));
}

// Talks to `codex exec --json`. Only the end of the turn is final, since Codex also reports
// warnings and retries as errors.
class CodexConversation final : public Conversation {
 public:
  explicit CodexConversation(std::string prompt) : prompt_(std::move(prompt)) {}

  Turn open() override { return {.send = prompt_, .ends_input = true}; }

  // With `approval_policy = "never"`, a call that Codex denies has no event, only a line in its
  // log.
  void on_error_line(std::string_view line) override {
    const auto error = after("codex_core::tools::router: error=", line);
    if (error && (error->starts_with("unsupported ") || after("Rejected(", *error))) {
      note_tool_call();
      note_denial(*error);
    }
    if (const auto failed = after("required MCP servers failed to initialize: ", line)) {
      mcp_failure_ = *failed;
    }
  }

 private:
  Turn on_event(const Json& event) override {
    const auto type = event.value("type", "");
    if (type == "thread.started") {
      note_session(event.value("thread_id", ""));
    } else if (type == "item.started" || type == "item.completed") {
      on_item(event.at("item"));
    } else if (type == "turn.failed") {
      const auto error = event.at("error").value("message", "");
      return error.ends_with("reason: max_output_tokens") ? conclude_cut_off()
                                                          : conclude(Reason::provider_error, error);
    }
    return type == "turn.completed" ? conclude_finished() : Turn{};
  }

  // A command that is still running at the end has only started, and a search has only completed.
  void on_item(const Json& item) {
    const auto type = item.value("type", "");
    if (type == "agent_message") {
      note_answer(item.value("text", ""));
    } else if (type != "reasoning" && type != "error" &&
               calls_.insert(item.value("id", "")).second) {
      note_tool_call();
      note_answer("");  // What Codex said before this was not its answer.
    }
  }

  void on_exit_code(int code, const std::string& last_errors) override {
    if (session().empty() && !mcp_failure_.empty()) {
      conclude_without_server(mcp_failure_.substr(0, mcp_failure_.find(':')), mcp_failure_);
      return;
    }
    conclude(session().empty() ? Reason::config : Reason::no_terminal_message,
             "Codex exited with code " + std::to_string(code) + ": " + last_errors);
  }

  std::string prompt_;
  std::set<std::string> calls_;
  std::string mcp_failure_;  // This text starts with the name of a server and a colon.
};

}  // namespace

std::unique_ptr<Conversation> converse(AgentInput input, std::optional<std::string> /*model*/) {
  return std::make_unique<CodexConversation>(std::get<std::string>(std::move(input)));
}

}  // namespace troupe::codex
