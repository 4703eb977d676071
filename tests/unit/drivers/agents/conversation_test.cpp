// These tests cover ends that the real Claude Code and Codex reach only by mishap. The end-to-end
// tests cover the rest.

#include <algorithm>
#include <csignal>
#include <map>

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "drivers/agents/protocols.hpp"

namespace troupe {
namespace {

using testing::HasSubstr;

std::unique_ptr<Conversation> after(std::string_view agent, const std::vector<std::string>& lines) {
  auto conversation =
      std::ranges::find(known_protocols(), agent, &Protocol::name)->converse("Tidy up.", {});
  conversation->open();
  for (const auto& line : lines) {
    conversation->on_line(line);
  }
  return conversation;
}

const std::map<std::string, std::string> starts{
    {"claude-code", R"({"type": "system", "subtype": "init", "session_id": "s"})"},
    {"codex", R"({"type": "thread.started", "thread_id": "s"})"}};

TEST(Conversation, AnExitWithoutAResultIsNoSuccessWhateverElseWasPrinted) {
  for (const auto& [agent, start] : starts) {
    const auto unstarted = after(agent, {"a warning", "[]", R"({"type": 7})"});
    unstarted->on_exit(W_EXITCODE(2, 0), "unknown option");
    EXPECT_EQ(unstarted->report().result, Reason::config) << agent;
    EXPECT_THAT(unstarted->report().message, HasSubstr("code 2: unknown option"));

    const auto unfinished = after(agent, {start, R"({"type": "assistant"})"});
    unfinished->on_exit(0, "");
    EXPECT_EQ(unfinished->report().result, Reason::no_terminal_message) << agent;

    const auto terminated = after(agent, {start});
    terminated->on_exit(W_EXITCODE(128 + SIGTERM, 0), "");
    EXPECT_EQ(terminated->report().result, std::nullopt) << agent;
    EXPECT_EQ(terminated->report().signal, SIGTERM) << agent;
  }
}

TEST(Conversation, ClaudeCodeSaysWhyItCouldNotStart) {
  const auto claude = after(
      "claude-code", {R"({"type": "result", "is_error": true, "errors": ["No conversation"]})"});
  EXPECT_EQ(claude->report().result, Reason::config);
  EXPECT_THAT(claude->report().message, HasSubstr("No conversation"));
}

TEST(Conversation, ClaudeCodeGetsApprovalOnlyWhereAProjectAsksForAWholeTool) {
  const auto claude = after("claude-code", {R"x({"type": "control_response", "response": {
      "request_id": "get_settings",
      "response": {"effective": {"permissions": {"ask": ["Edit", "Read(*)", "Bash(rm *)"]}}}}})x"});
  const auto approves = [&](const std::string& request) {
    const auto turn = claude->on_line(
        R"({"type": "control_request", "request_id": "r1", "request": {)" + request + "}}");
    EXPECT_THAT(turn.send, HasSubstr("r1"));
    return turn.send.find(R"("behavior":"allow")") != std::string::npos;
  };
  EXPECT_TRUE(approves(R"("tool_name": "Edit")"));
  EXPECT_TRUE(approves(R"("tool_name": "Read")"));
  EXPECT_FALSE(approves(R"("tool_name": "Bash")"));
  EXPECT_FALSE(approves(R"("tool_name": "Edit", "decision_reason_type": "safetyCheck")"));
  EXPECT_FALSE(approves(R"("tool_name": "Edit", "matched_ask_rule": {"rule_content": "keys"})"));
}

TEST(Conversation, CodexGoesOnAfterAnErrorThatPassesAndADenialAmongOtherCalls) {
  const std::string call = R"(", "item": {"id": "1", "type": "command_execution"}})";
  const auto codex = after(
      "codex", {R"({"type": "error", "message": "Reconnecting: unexpected status 502, not 401"})",
                R"({"type": "item.started)" + call, R"({"type": "item.completed)" + call});
  codex->on_error_line("ERROR codex_core::tools::router: error=apply_patch verification failed");
  codex->on_error_line("ERROR codex_core::tools::router: error=exec_command failed: Rejected(rm)");
  codex->on_line(R"({"type": "turn.completed"})");
  EXPECT_EQ(codex->report().result, Reason::stop);
  EXPECT_THAT(codex->report().message, HasSubstr("1 of 2 tool calls were denied"));
}

}  // namespace
}  // namespace troupe
