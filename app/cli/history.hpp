#pragma once

#include <filesystem>
#include <string>

#include "app/cli/commands.hpp"
#include "drivers/store/store.hpp"

namespace troupe::cli {

// The project's store, read directly, so that it makes no difference whether a node is running.
struct History {
  std::filesystem::path state;
  Store store;

  static Result<History> open(const Invocation& call);

  Result<RunHistory> find(const std::string& id) { return store.execute(FindRun{{id}}); }
};

// Nothing more will happen to the run unless a person acts.
constexpr bool is_at_rest(RunState state) {
  return has_ended(state) || state == RunState::manual_required;
}

// Shows the run's progress until it is at rest, then its result. `between_looks` may say that
// there is no point in waiting any longer.
Outcome follow_run(const Invocation& call, const std::string& id,
                   const std::function<Result<Done>()>& between_looks);

}  // namespace troupe::cli
