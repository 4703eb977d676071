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

// The effects that take time. Each blocks, so each is given a thread.
namespace troupe::console {

struct Site {
  std::filesystem::path state;
  std::filesystem::path folder;
  std::function<Result<ApiClient>()> reach_node;  // Starts one if need be, as `troupe run` does.
};

enum class Order : std::uint8_t { go_on, cancel, leave };

struct Errand {
  const Site& site;
  Input input;
  const std::atomic<Order>& order;
  std::function<void(Progress)> tell;
};

// node_errands.cpp. A task outlives a console that leaves.
Answer do_task(const Errand& errand);
Answer do_control(const Site& site, const Control& control);

// shell_errands.cpp
Answer do_local(const Errand& errand);
Answer do_remote(const Errand& errand);
Paths list_paths(const Site& site, const std::string& start);

}  // namespace troupe::console
