#pragma once

#include <functional>
#include <string>

#include "app/cli/history.hpp"

namespace troupe::cli {

// Shows the run's progress, then its result. `between_looks` may say that
// there is no point in waiting any longer.
Outcome follow_run(const Invocation& call, const std::string& id, Until until,
                   const std::function<Result<Done>()>& between_polls);

}  // namespace troupe::cli
