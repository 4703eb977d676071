#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/keeper/mcp_protocol.hpp"
#include "messages/failure.hpp"

// Each agent expands a server's command, filters its variables and picks its folder in a way of its
// own. So every agent starts the runner as a launcher, and a server runs the same under all.
namespace troupe {

// Writes the file for a server's launcher, from the job's variables. The file names the variables
// that hold secrets, and has none of their values.
Result<Done> write_mcp_launch(const McpPlan& server, const std::vector<std::string>& job_env,
                              const std::vector<std::string>& secret_variables);

// Replaces this process with the server that the file describes. Returns why that failed.
std::string become_mcp_server(const std::filesystem::path& file);

}  // namespace troupe
