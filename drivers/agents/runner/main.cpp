// troupe-runner PROTOCOL PROMPT_FILE [--priced] [--secret VARIABLE]... -- AGENT ARGUMENT...

#include <algorithm>
#include <csignal>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "drivers/agents/pi/pi_conversation.hpp"
#include "drivers/agents/runner/runner.hpp"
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
  const auto dashes = std::ranges::find(args, "--");
  const std::span own(args.begin(), dashes);
  if (own.size() < 2 || own[0] != "pi" || args.end() - dashes < 2) {
    write_all(STDERR_FILENO, "troupe-runner is started by a Troupe node, not by hand\n");
    return 2;
  }
  bool priced = false;
  std::vector<std::string> secrets;
  for (std::size_t at = 2; at < own.size(); ++at) {
    priced = priced || own[at] == "--priced";
    if (own[at - 1] == "--secret") {
      secrets.push_back(env_value(own[at]).value_or(""));
    }
  }
  auto errand = read_errand(own[1]);
  if (!errand) {
    return refuse_errand(errand.error().message);
  }
  PiConversation conversation(std::move(*errand), priced);
  Runner runner(conversation, env_value("TROUPE_REPORT_PATH").value_or(""), SecretMask(secrets));
  return runner.run({.argv = {dashes + 1, args.end()}, .env = own_environment(), .cwd = "."});
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return troupe::run({argv + 1, argv + argc});
}
