#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "app/api/client.hpp"
#include "app/console/model/protocol.hpp"
#include "messages/failure.hpp"

// These functions carry out the effects that take time. Each blocks, so each runs on a thread of
// its own.
namespace troupe::console {

struct SessionContext {
  NodeAddress node;
  std::filesystem::path folder;  // Local commands run here, and so do the tasks of a local node.
  std::filesystem::path history_file;
  std::string place_name;
  // This starts a node if none is running, as `troupe run` does.
  std::function<Result<ApiClient>()> reach_node;

  [[nodiscard]] bool is_remote() const { return std::holds_alternative<http::Remote>(node); }
};

enum class StopRequest : std::uint8_t { none, cancel, leave };

struct BackgroundTask {
  const SessionContext& context;
  Input input;
  const std::atomic<StopRequest>& stop;
  std::function<void(Progress)> tell;
};

// node_tasks.cpp. A task outlives a console that leaves.
Answer run_task(const BackgroundTask& background);
Result<TaskTerms> find_terms(const SessionContext& context);
Answer send_control(const SessionContext& context, const Control& control);

// shell_tasks.cpp
Answer run_local(const BackgroundTask& background);
Answer run_remote(const BackgroundTask& background);
Paths list_paths(const SessionContext& context, const std::string& start);

}  // namespace troupe::console
