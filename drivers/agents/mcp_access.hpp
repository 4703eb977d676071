#pragma once

#include <string>

#include "drivers/agents/launch_context.hpp"
#include "drivers/json.hpp"

// These functions help to tell an agent about the run's MCP servers.
namespace troupe {

// The agents' own limits on one call of a tool range from a minute to a day.
constexpr std::chrono::seconds mcp_call_timeout = std::chrono::minutes(10);

// Returns a remote server's URL as the job sees it, with the runner's mark for the gateway.
std::string job_side_url(const McpPlan& server);

// Writes the servers in the `mcpServers` format, with `settings` added to each.
void write_mcp_json(const std::filesystem::path& file, const Json& settings, WorkerCommand& command,
                    AttemptFiles& attempt_files);

}  // namespace troupe
