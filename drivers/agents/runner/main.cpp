// troupe-runner ORDERS AGENT ARGUMENT...

#include <csignal>
#include <limits>
#include <string>
#include <vector>

#include "drivers/agents/pi/pi_conversation.hpp"
#include "drivers/agents/runner/runner.hpp"
#include "drivers/agents/runner_orders.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

Result<Errand> read_errand(const std::string& prompt_file) {
  if (const auto text = env_value("PI_COMMAND")) {
    auto command = Command::parse(*text);
    if (!command) {
      return fail(Fault::invalid, "the command " + command.error());
    }
    return std::move(*command);
  }
  auto prompt = read_regular_file(prompt_file, std::numeric_limits<std::size_t>::max());
  if (!prompt) {
    return system_failure("read " + prompt_file);
  }
  return std::move(*prompt);
}

int run(const std::vector<std::string>& args) {
  const auto orders = args.size() < 2 ? std::nullopt : decode_orders(args.front());
  if (!orders || orders->protocol != "pi") {
    write_all(STDERR_FILENO, "troupe-runner is started by a Troupe node, not by hand\n");
    return 2;
  }
  std::vector<std::string> secrets;
  for (const auto& name : orders->secret_variables) {
    secrets.push_back(env_value(name).value_or(""));
  }
  auto errand = read_errand(orders->prompt);
  if (!errand) {
    return refuse_errand(errand.error().message);
  }
  PiConversation conversation(std::move(*errand), env_value("PF_AGENT_MODEL"));
  Runner runner(conversation, env_value("TROUPE_REPORT_PATH").value_or(""), SecretMask(secrets),
                orders->price);
  return runner.run({.argv = {args.begin() + 1, args.end()}, .env = own_environment(), .cwd = "."});
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return troupe::run({argv + 1, argv + argc});
}
