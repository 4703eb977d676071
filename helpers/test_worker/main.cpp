// This program is the worker of the drivers test-echo-worker and test-shell-agent. It calls no
// model.

#include <charconv>
#include <chrono>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <thread>

#include "drivers/posix/child.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "messages/time.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Options = std::map<std::string, std::string>;

constexpr int failure_code = 7;

void say(int fd, const std::string& line) { write_all(fd, line + '\n'); }

bool save(const std::string& file, const std::string& line) {
  const auto written = write_file(file, line + '\n');
  if (!written) {
    say(STDERR_FILENO, written.error().message);
  }
  return written.has_value();
}

std::string timestamp() { return '"' + format_instant(wall_time()) + '"'; }

// Writes heartbeats for this long, and at least one.
bool beat_for(std::chrono::duration<double> span, const std::string& file) {
  const auto start = std::chrono::steady_clock::now();
  while (save(file, R"({"schema_version": 1, "at": )" + timestamp() + '}')) {
    if (std::chrono::steady_clock::now() - start >= span) {
      return true;
    }
    std::this_thread::sleep_for(100ms);
  }
  return false;
}

int act_as_agent(Options& options) {
  std::istringstream words(options["--mode"] + ' ' +
                           read_regular_file(options["--prompt"], 4096).value_or(""));
  std::string mode;
  std::string argument;
  words >> mode >> argument;
  if (mode != "env-dump" && mode != "sleep" && mode != "fail") {
    mode = "success";
  }
  say(STDOUT_FILENO, "test-shell-agent: started in mode " + mode);
  say(STDERR_FILENO, "test-shell-agent: this is standard error");

  double seconds = 0;
  if (mode == "sleep") {
    seconds = 60;
    std::from_chars(argument.data(), argument.data() + argument.size(), seconds);
  } else if (mode == "env-dump") {
    for (const auto& variable : own_environment()) {
      say(STDOUT_FILENO, variable);
    }
  }
  const int code = mode == "fail" ? failure_code : 0;
  const auto marker = R"({"schema_version": 1, "exit_code": )" + std::to_string(code) +
                      R"(, "status": ")" + (code == 0 ? "completed" : "failed") +
                      R"(", "finished_at": )";
  const bool done = beat_for(std::chrono::duration<double>(seconds), options["--heartbeat"]) &&
                    save(options["--report"], "test-shell-agent finished in mode " + mode + '.') &&
                    save(env_value("PF_AGENT_EXIT_PATH").value_or(""), marker + timestamp() + '}');
  return done ? code : 1;
}

int run(std::span<char*> args) {
  Options options;
  for (std::size_t at = 2; at + 1 < args.size(); at += 2) {
    options[args[at]] = args[at + 1];
  }
  const std::string role = args.size() > 1 ? args[1] : "";
  if (role == "echo") {
    return save(options["--report"], "test-echo-worker ran.") ? 0 : 1;
  }
  if (role == "agent") {
    return act_as_agent(options);
  }
  say(STDERR_FILENO,
      "usage: troupe-test-worker echo --report FILE\n"
      "       troupe-test-worker agent --prompt FILE --report FILE --heartbeat FILE [--mode MODE]");
  return 2;
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) { return troupe::run({argv, static_cast<std::size_t>(argc)}); }
