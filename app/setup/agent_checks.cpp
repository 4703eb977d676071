#include <sstream>

#include <fmt/format.h>

#include "app/setup/advice.hpp"
#include "app/setup/trial.hpp"
#include "drivers/posix/files.hpp"
#include "messages/text/strings.hpp"

namespace troupe::setup {
namespace {

namespace fs = std::filesystem;

struct Version {
  std::array<int, 3> number{};
  std::string text;
};

// The program runs where a job would run it, so an answer also shows that it starts there.
Result<Version> version_of(const Checkup& checkup, const fs::path& program) {
  const bool sandboxed = checkup.bubblewrap && checkup.config.sandbox != Sandbox::none;
  const auto ran = run_trial(checkup, {.argv = {program, "--version"}, .sandboxed = sandboxed});
  if (!ran) {
    return failure_of(ran);
  }
  // The answers look like "v22.19.0", "2.1.358 (Claude Code)" and "codex-cli 0.177.4".
  const auto said = reading::first_line(ran->output.empty() ? ran->errors : ran->output);
  std::istringstream words(said);
  for (Version version; ran->exit_code == 0 && words >> version.text;) {
    std::istringstream digits(version.text.substr(version.text.starts_with('v') ? 1 : 0));
    auto& [major, minor, patch] = version.number;
    if (char dot = 0; digits >> major >> dot >> minor >> dot >> patch) {
      return version;
    }
  }
  return fail(Fault::invalid, fmt::format("`{} --version` gives no version{}: {}", program.string(),
                                          sandboxed ? " in the sandbox" : "", said));
}

// An agent may also come as one program, which needs no runtime.
bool needs_node(const fs::path& program) {
  std::error_code ignored;
  const auto start = read_regular_file(fs::canonical(program, ignored), 100).value_or("");
  return start.starts_with("#!") && reading::first_line(start).ends_with("env node");
}

bool check_node(const Checkup& checkup, const Agent& agent) {
  const auto node = checkup.host.find_executable("node", "/");
  const auto version =
      node ? version_of(checkup, *node) : fail(Fault::not_found, "node is not on PATH");
  if (version && std::pair(version->number[0], version->number[1]) >= agent.node) {
    checkup.add(Health::ok, "node", "Node.js " + version->text);
    return true;
  }
  checkup.add(
      Health::failed, "node",
      version ? fmt::format("Node.js {} is too old for {}", version->text, agent.title)
              : version.error().message,
      fmt::format("put Node.js {}.{} or newer on PATH", agent.node.first, agent.node.second));
  return false;
}

}  // namespace

bool check_agent(const Checkup& checkup, const KnownAgent& known, const fs::path& program) {
  const auto& agent = *known.agent;
  const std::string check(known.name);
  if (!checkup.image && needs_node(program) && !check_node(checkup, agent)) {
    return false;
  }
  const auto version = version_of(checkup, program);
  if (!version) {
    checkup.add(Health::failed, check, version.error().message,
                fmt::format("install it again: {}. If it is a wrapper for files that the sandbox "
                            "does not show, name the real program in `executable`",
                            install_command(agent)));
    return false;
  }
  if (version->number[0] != agent.oldest[0] || version->number < agent.oldest) {
    checkup.add(
        Health::failed, check,
        fmt::format("{} is {} {}, and Troupe needs {} or a later {}.x", program.string(),
                    agent.title, version->text, fmt::join(agent.oldest, "."), agent.oldest[0]),
        "uninstall it, then run: " + install_command(agent));
    return false;
  }
  checkup.add(Health::ok, check, fmt::format("{} {}", agent.title, version->text));
  return true;
}

}  // namespace troupe::setup
