#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/keeper/mcp_protocol.hpp"
#include "messages/network.hpp"

namespace troupe {

// Stands for the gateway's URL, which only the runner knows, once it has opened the port.
constexpr std::string_view gateway_url_mark = "http://troupe-gateway.invalid";

// A job with a proxy has a script of this name in /job, for Node to load.
constexpr std::string_view node_preload_name = "node-proxy.cjs";

// The shell command in a run's `when`, which the runner runs before the worker.
struct WhenPlan {
  std::string command;
  std::filesystem::path workspace;
  std::filesystem::path output;
};

// A set-up's secrets are looked for in these two folders once it has succeeded.
struct SecretSweep {
  std::filesystem::path workspace;
  std::filesystem::path home;
  // This file gets the names of those that were deleted, each with a NUL.
  std::filesystem::path list;
};

// The orders are the runner's first argument, and the worker's command follows. They hold no secret
// and no task.
struct RunnerOrders {
  std::optional<std::string> protocol;  // A worker that is no agent has no protocol.
  std::filesystem::path prompt;
  std::vector<std::string> secret_variables;
  bool has_gateway = false;
  // These files hold the mark, as any variable may.
  std::vector<std::filesystem::path> marked_files;
  std::optional<std::filesystem::path> sessions;  // The agent keeps its conversation in here.
  std::filesystem::path conversation;             // A later run looks for the conversation here.
  bool in_container = false;
  std::optional<std::int64_t> max_processes;  // This needs a sandbox with its own user namespace.
  std::optional<WhenPlan> when;
  bool in_sandbox = false;
  std::optional<Network> proxy;  // The gateway is the job's proxy to these hosts.
  std::vector<McpPlan> mcp;
  std::optional<SecretSweep> sweep;
  std::optional<int> first_message;  // The agent gets the inbox's messages from this number on.
};

std::string encode_orders(const RunnerOrders& orders);
std::optional<RunnerOrders> decode_orders(std::string_view text);

}  // namespace troupe
