#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Stands for the gateway's URL, which only the runner knows, once it has opened the port.
constexpr std::string_view gateway_url_mark = "http://troupe-gateway.invalid";

// The shell command in a run's `when`, which the runner runs before the worker.
struct WhenOrder {
  std::string command;
  std::filesystem::path workspace;
  std::filesystem::path output;
};

// The runner's first argument; the worker's command follows it. It holds no secret and no task.
struct RunnerOrders {
  std::optional<std::string> protocol;  // None for a worker that is no agent.
  std::filesystem::path prompt;
  std::vector<std::string> secret_variables;
  bool has_gateway = false;
  std::vector<std::filesystem::path> marked_files;  // The mark may be in any variable, too.
  std::optional<std::filesystem::path> sessions;    // Where the agent keeps its conversation,
  std::filesystem::path conversation;               // and where a later run looks for it.
  bool in_container = false;
  std::optional<std::int64_t> max_processes;  // Only for a sandbox with its own user namespace.
  std::optional<WhenOrder> when;
};

std::string encode_orders(const RunnerOrders& orders);
std::optional<RunnerOrders> decode_orders(std::string_view text);

}  // namespace troupe
