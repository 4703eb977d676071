// The input's first line names an agent, and perhaps its command. The rest is what the agent
// prints. An empty line lets time pass, and a line that is no JSON object also goes to standard
// error.

#include <algorithm>
#include <array>
#include <csignal>

#include <sys/wait.h>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

bool succeeded(const Conversation& conversation) {
  const auto result = conversation.report().result;
  return result && agent_exit_code(*result) == 0;
}

void hear(Conversation& conversation, std::string_view line) {
  const auto before = conversation.report();
  const auto answer = conversation.answer();
  if (!line.starts_with('{')) {
    conversation.on_error_line(line);
  }
  const auto turn =
      line.empty() && !before.result ? conversation.on_wake() : conversation.on_line(line);
  const auto& after = conversation.report();
  require(turn.report_changed == (after.result != before.result), "a result is announced, once");
  require(!before.result || (after.result == before.result && after.message == before.message &&
                             conversation.answer() == answer),
          "a result is final");
  require(turn.send.empty() ||
              (turn.send.find('\n') == turn.send.size() - 1 && Json::accept(turn.send)),
          "a reply is one line of JSON");
}

void converse(const Protocol& protocol, const AgentInput& input, std::string_view events,
              int status) {
  const auto conversation = protocol.converse(input, "m1");
  conversation->open();
  while (!events.empty()) {
    hear(*conversation, take_until('\n', events));
  }
  if (!conversation->report().result) {
    conversation->on_exit(status, "");
    require(conversation->report().result || conversation->report().signal, "an end has a cause");
    require(status == 0 || !succeeded(*conversation), "to die without a result is no success");
  }
}

// Describes the events as the console does.
void describe(const Protocol& protocol, std::string_view events) {
  while (!events.empty()) {
    try {
      if (const auto event = parse_foreign(take_until('\n', events)); event.is_object()) {
        protocol.activity_in(event);
      }
    } catch (const Json::exception&) {
      continue;  // No other kind of exception is allowed.
    }
  }
}

}  // namespace

void exercise(std::string_view input) {
  auto first_line = take_until('\n', input);
  const auto protocols = known_protocols();
  const auto protocol = std::ranges::find(protocols, take_until(' ', first_line), &Protocol::name);
  if (protocol == protocols.end()) {
    return;
  }
  constexpr std::array statuses{0, W_EXITCODE(1, 0), W_EXITCODE(0, SIGKILL)};
  const auto command = Command::parse(first_line);
  const bool is_command = command && protocol->name == "pi";  // Only pi is given commands.
  converse(*protocol, is_command ? AgentInput(*command) : AgentInput("Tidy up."), input,
           statuses[input.size() % statuses.size()]);
  describe(*protocol, input);
}

}  // namespace troupe::fuzz
