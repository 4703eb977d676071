// These tests cover orders of events that real pi produces only by chance. The end-to-end tests
// cover the rest.

#include "drivers/agents/pi/pi_conversation.hpp"

#include <csignal>

#include <gmock/gmock.h>
#include <sys/wait.h>

namespace troupe {
namespace {

using testing::HasSubstr;

std::string response(const std::string& id, const std::string& data) {
  return R"({"type": "response", "success": true, "id": ")" + id + R"(", "data": )" + data + '}';
}

const auto commands =
    response("get_commands", R"({"commands": [{"name": "go", "source": "extension"}]})");
const auto idle = response("get_state", R"({"isStreaming": false})");
const auto busy = response("get_state", R"({"isStreaming": true})");

void model_turn(PiConversation& pi, const std::string& stop_reason, const std::string& content) {
  pi.on_line(R"({"type": "turn_start"})");
  pi.on_line(R"({"type": "message_end", "message": {"role": "assistant", "stopReason": ")" +
             stop_reason + R"(", "usage": {"input": 10, "output": 2}, "content": [)" + content +
             "]}}");
}

PiConversation prompted(AgentInput input) {
  PiConversation pi(std::move(input), {});
  pi.open();
  pi.on_line(commands);
  pi.on_line(response("prompt", "{}"));
  return pi;
}

std::optional<Reason> settled(PiConversation& pi) {
  pi.on_line(R"({"type": "agent_settled"})");
  if (pi.on_line(idle).wake_after) {
    pi.on_wake();
    pi.on_line(idle);
  }
  return pi.report().result;
}

TEST(PiConversation, AModelCallThatBeginsAfterTheHandlerReturnedIsAwaited) {
  auto pi = prompted(Command::parse("go").value());
  EXPECT_TRUE(pi.on_line(idle).wake_after);
  pi.on_wake();
  pi.on_line(busy);
  EXPECT_EQ(pi.report().result, std::nullopt);
  model_turn(pi, "stop", R"({"type": "text", "text": "done"})");
  EXPECT_EQ(settled(pi), Reason::stop);
  EXPECT_EQ(pi.answer(), "done");
}

TEST(PiConversation, AMessageThatNeverReachesTheModelIsNoSuccess) {
  auto pi = prompted(Command::parse("go").value());
  pi.on_line(R"({"type": "extension_ui_request", "id": "1", "statusKey": "troupe-message"})");
  Duration waited{};
  while (const auto delay = pi.on_line(idle).wake_after) {
    waited += *delay;
    pi.on_wake();
  }
  EXPECT_EQ(waited, std::chrono::seconds(30));
  EXPECT_EQ(pi.report().result, Reason::no_terminal_message);
}

TEST(PiConversation, OnlyTheLastMessageCounts) {
  auto recovered = prompted("task");
  model_turn(recovered, "error", "");
  model_turn(recovered, "stop", R"({"type": "text", "text": "done"})");
  EXPECT_EQ(settled(recovered), Reason::stop);

  auto broken_off = prompted("task");
  model_turn(broken_off, "stop", R"({"type": "text", "text": "first"})");
  broken_off.on_line(R"({"type": "turn_start"})");
  EXPECT_EQ(settled(broken_off), Reason::no_terminal_message);
}

TEST(PiConversation, SayingNothingIsSuccessOnlyAfterDoingSomething) {
  auto idler = prompted("task");
  model_turn(idler, "stop", "");
  EXPECT_EQ(settled(idler), Reason::no_terminal_message);

  auto worker = prompted("task");
  model_turn(worker, "toolUse", R"({"type": "toolCall"})");
  model_turn(worker, "stop", "");
  EXPECT_EQ(settled(worker), Reason::stop);
}

TEST(PiConversation, OnlyTheModelThatWasAskedForWillDo) {
  const auto result = [](const std::string& wanted) {
    PiConversation pi("task", wanted);
    pi.on_line(response("get_state", R"({"model": {"id": "big-5"}})"));
    return pi.report().result;
  };
  EXPECT_EQ(result("big-5"), std::nullopt);
  EXPECT_EQ(result("big-5:high"), std::nullopt);
  EXPECT_EQ(result("big"), Reason::config);
}

TEST(PiConversation, ATaskNeverReachesPiAsACommand) {
  PiConversation pi(" /go now", {});
  EXPECT_THAT(pi.on_line(commands).send, HasSubstr(R"("message":"Your task:\n\n /go now")"));
}

TEST(PiConversation, StrayOutputChangesNothing) {
  auto pi = prompted("task");
  for (const char* line : {"", "hello", "[1]", "null", R"({"type": 5})", R"({"type": "response"})",
                           R"({"type": "message_end"})"}) {
    EXPECT_EQ(pi.on_line(line).send, "") << line;
  }
  EXPECT_EQ(pi.report().result, std::nullopt);
}

TEST(PiConversation, AnEarlyExitIsJudgedByHowFarPiCame) {
  PiConversation unstarted("task", {});
  unstarted.on_exit(W_EXITCODE(1, 0), "bad extension");
  EXPECT_EQ(unstarted.report().result, Reason::config);
  EXPECT_THAT(unstarted.report().message, HasSubstr("bad extension"));

  auto crashed = prompted(Command::parse("go").value());
  crashed.on_exit(W_EXITCODE(1, 0), "");
  EXPECT_EQ(crashed.report().result, Reason::command_error);

  auto terminated = prompted("task");
  terminated.on_exit(W_EXITCODE(128 + SIGTERM, 0), "");
  EXPECT_EQ(terminated.report().result, std::nullopt);
  EXPECT_EQ(terminated.report().signal, SIGTERM);
}

}  // namespace
}  // namespace troupe
