#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/cli/records.hpp"

namespace troupe::cli {

// Shows the run's progress, and then its result. A failure of `between_polls` ends the wait.
Outcome follow_run(const Invocation& call, const std::string& id, Until until,
                   const std::function<Result<Done>()>& between_polls);

// Does the same for each run in turn. With --json, the result is one array of their records.
Outcome follow_runs(const Invocation& call, const std::vector<std::string>& ids,
                    const std::function<Result<Done>()>& between_polls);

}  // namespace troupe::cli
