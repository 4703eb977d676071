#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "app/console/model/protocol.hpp"
#include "messages/failure.hpp"

namespace troupe {
class ApiClient;
}

// These functions carry out the effects that take time. Each blocks, so each runs on a thread of
// its own.
namespace troupe::console {

struct SessionContext {
  std::filesystem::path state;
  std::filesystem::path folder;
  // This starts a node if none is running, as `troupe run` does.
  std::function<Result<ApiClient>()> reach_node;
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
Answer send_control(const SessionContext& context, const Control& control);

// shell_tasks.cpp
Answer run_local(const BackgroundTask& background);
Answer run_remote(const BackgroundTask& background);
Paths list_paths(const SessionContext& context, const std::string& start);

}  // namespace troupe::console
