#pragma once

#include <string>

#include "app/api/view.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

struct DispatchOptions {
  std::string folder;
  std::string flow;
  std::string task;
};

// Asks the node for a run with an agent's rights, and returns the run's record.
Result<View> send_dispatch(const Invocation& call, const DispatchOptions& options);

}  // namespace troupe::cli
