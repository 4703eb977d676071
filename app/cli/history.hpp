#pragma once

#include <filesystem>
#include <string>

#include "app/api/other_node.hpp"
#include "app/cli/commands.hpp"
#include "drivers/store/store.hpp"

namespace troupe::cli {

// The project's store, read directly, so that it makes no difference whether a node is running.
struct History {
  std::filesystem::path state;
  Store store;
  std::string node;  // This node's name, which is empty outside a cluster.

  static Result<History> open(const Invocation& call);

  [[nodiscard]] std::optional<std::string> other_node_of(const RunRecord& run,
                                                         std::optional<int> attempt = {}) const {
    return node_with_files(run, attempt, node);
  }
};

}  // namespace troupe::cli
