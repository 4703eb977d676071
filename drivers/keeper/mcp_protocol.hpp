#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/time.hpp"

// Defines what the node, the runner and the gateway share about a run's MCP servers.
namespace troupe {

// The job shows the key in this variable to the gateway, in place of a remote server's headers.
constexpr const char* mcp_key_variable = "TROUPE_MCP_KEY";

// The gateway serves a remote server at this path, followed by the server's name.
constexpr std::string_view mcp_path = "/mcp/";

// `troupe-runner --mcp FILE` becomes the command server that the file describes.
constexpr const char* mcp_launch_option = "--mcp";

// An McpPlan is one server in the runner's orders. It holds no secret.
struct McpPlan {
  std::string name;
  Duration start_timeout{};
  std::vector<std::string> argv;  // The rest is only for a command server.
  std::map<std::string, std::string> env;
  // This maps a variable of the server's to the variable of the job's that holds its secret value.
  std::map<std::string, std::string> secrets;
  std::filesystem::path workspace;
  std::vector<std::string> launcher;  // The agent runs this, and the runner writes its FILE.

  [[nodiscard]] bool is_remote() const { return argv.empty(); }
};

// Returns the `initialize` request with which Troupe finds out whether a server has started.
std::string mcp_initialize_request();

struct McpAnswer {
  std::optional<std::string> error;  // The server rejected the request with these words.
};

// Returns nothing unless the message is the server's answer to that request.
std::optional<McpAnswer> read_mcp_answer(std::string_view message);

}  // namespace troupe
