#pragma once

#include <filesystem>
#include <string>

#include "actors/store/transactions.hpp"
#include "app/api/other_node.hpp"
#include "app/cli/commands.hpp"
#include "drivers/store/store.hpp"

namespace troupe::cli {

enum class Until : std::uint8_t { settled, settled_or_manual };

// The project's store, read directly, so that it makes no difference whether a node is running.
struct History {
  std::filesystem::path state;
  Store store;
  std::string node;  // This node's name, which is empty outside a cluster.

  static Result<History> open(const Invocation& call);

  Result<RunHistory> find(const std::string& id) { return store.execute(ShowRun{{id}}); }

  [[nodiscard]] std::optional<std::string> other_node_of(const RunRecord& run,
                                                         std::optional<int> attempt = {}) const {
    return node_with_files(run, attempt, node);
  }

  // Reads the run's report, from another node if the run was there.
  [[nodiscard]] std::optional<std::string> report_of(const RunRecord& run) const;

  // Polls until the run's family has ended and its changes are settled. A failure of `on_poll` ends
  // the wait.
  Result<RunHistory> await_settled(const std::string& id, Until until,
                                   const std::function<Result<Done>(const RunHistory&)>& on_poll);
};

}  // namespace troupe::cli
