#include "helpers/runner/mcp_launcher.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <limits>

#include "drivers/json.hpp"
#include "drivers/posix/child.hpp"
#include "drivers/posix/executables.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

struct McpLaunch {
  std::vector<std::string> argv;
  std::map<std::string, std::string> env;
  std::map<std::string, std::string> secrets;
  std::filesystem::path workspace;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(McpLaunch, argv, env, secrets, workspace)

std::string variables_of(McpLaunch launch) {
  for (const auto& [name, holder] : launch.secrets) {
    launch.env[name] = env_value(holder).value_or("");
  }
  std::string list;
  for (const auto& [name, value] : launch.env) {
    list.append(name).append("=").append(value).push_back('\0');
  }
  return list;
}

}  // namespace

Result<Done> write_mcp_launch(const McpPlan& server, const std::vector<std::string>& job_env,
                              const std::vector<std::string>& secret_variables) {
  McpLaunch launch{server.argv, server.env, server.secrets, server.workspace};
  for (const auto& variable : job_env) {
    const auto name = variable.substr(0, variable.find('='));
    if (name != variable && std::ranges::count(secret_variables, name) == 0) {
      launch.env.try_emplace(name, variable.substr(name.size() + 1));
    }
  }
  return write_file(server.launcher.back(), to_text(Json(launch)));
}

std::string become_mcp_server(const std::filesystem::path& file) {
  const auto text = read_regular_file(file, std::numeric_limits<std::size_t>::max());
  auto launch = from_text<McpLaunch>(text.value_or(""));
  if (!launch || launch->argv.empty()) {
    return file.string() + " describes no MCP server";
  }
  const auto variables = variables_of(*launch);
  ::clearenv();  // NOLINT(concurrency-mt-unsafe): the runner has one thread
  add_to_environment(variables, IfSet::replace);

  const auto& program = launch->argv.front();
  const auto found =
      program.starts_with('/') ? program : find_on_path(program).value_or("").string();
  if (found.empty()) {
    return "the job has no \"" + program + "\" on its PATH; install it, or give its path";
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  if (::chdir(launch->workspace.c_str()) == 0) {
    launch->argv.front() = found;
    ::execv(found.c_str(), c_strings(launch->argv).data());
  }
  return system_failure("start " + found).value().message;
}

}  // namespace troupe
