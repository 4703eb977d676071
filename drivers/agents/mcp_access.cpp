#include "drivers/agents/mcp_access.hpp"

#include "drivers/keeper/runner_orders.hpp"

namespace troupe {

std::string job_side_url(const McpPlan& server) {
  return std::string(gateway_url_mark).append(mcp_path).append(server.name);
}

void write_mcp_json(const std::filesystem::path& file, const Json& settings, WorkerCommand& command,
                    AttemptFiles& attempt_files) {
  Json servers;
  for (const auto& server : command.mcp) {
    auto& entry = servers[server.name] = settings;
    if (server.is_remote()) {
      entry["type"] = "http";
      entry["url"] = job_side_url(server);
      entry["headers"]["Authorization"] = std::string("Bearer ${") + mcp_key_variable + '}';
    } else {
      entry["command"] = server.launcher.front();
      entry["args"] = std::vector(server.launcher.begin() + 1, server.launcher.end());
    }
  }
  attempt_files.files[file] = to_text(Json{{"mcpServers", servers}}, 2) + '\n';
  command.marked_files.push_back(file);
}

}  // namespace troupe
