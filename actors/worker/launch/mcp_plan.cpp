#include "actors/worker/launch/mcp_plan.hpp"

#include <fmt/core.h>

#include "drivers/secrets/secrets.hpp"

namespace troupe {
namespace {

// A secret travels in a variable of its own, so that it is in no file, and two servers can have
// different values under one name.
Checked<Done> add_server_variables(const McpServer& server, McpPlan& plan, WorkerCommand& command) {
  for (const auto& [name, value] : server.env) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      plan.env[name] = *text;
      plan.secrets.erase(name);
      continue;
    }
    const auto secret = grant_secret(std::get<SecretRef>(value));
    if (!secret) {
      return refuse(Reason::secret_missing,
                    fmt::format("the secret for mcp.{}.env.{} is missing: {}", plan.name, name,
                                secret.error()));
    }
    const auto holder = fmt::format("TROUPE_MCP_SECRET_{}", command.secret_variables.size());
    command.env[holder] = *secret;
    command.secret_variables.insert(holder);
    plan.secrets[name] = holder;
  }
  return Done{};
}

}  // namespace

Checked<Done> plan_mcp_servers(const LaunchContext& context, WorkerCommand& command,
                               AttemptFiles& attempt_files) {
  const auto& spec = context.job.spec;
  const auto launch_files = context.folder.home() / ".troupe-mcp";
  if (!spec.mcp.empty()) {
    attempt_files.folders.push_back(launch_files);
  }
  for (const auto& [name, server] : spec.mcp) {
    auto& plan = command.mcp.emplace_back(McpPlan{name, server.start_timeout});
    if (server.command.empty()) {
      continue;
    }
    plan.argv = server.args;
    plan.argv.insert(plan.argv.begin(), server.command);
    plan.workspace = context.workspace;
    plan.launcher = {context.host.runner(), mcp_launch_option, launch_files / (name + ".json")};
    for (const auto& [variable, secret] : secrets_among(spec.env)) {
      plan.secrets[variable] = variable;
    }
    if (auto added = add_server_variables(server, plan, command); !added) {
      return added;
    }
  }
  return Done{};
}

}  // namespace troupe
