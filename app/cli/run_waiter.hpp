#pragma once

#include <string>
#include <vector>

#include "app/api/client.hpp"
#include "app/cli/commands.hpp"
#include "messages/run.hpp"

namespace troupe::cli {

// Shows the progress and the result of a run that the user has just submitted, until its family has
// ended. Ctrl-C cancels the run, even one that was pressed while SIGINT was blocked for the
// submission.
Outcome wait_and_report(const Invocation& call, ApiClient node, const std::string& id);

// Does the same for several runs, and exits with 1 unless all succeed. Ctrl-C cancels them all.
Outcome wait_and_report_all(const Invocation& call, ApiClient node,
                            const std::vector<std::string>& ids);

// Waits in the same way and prints nothing. SIGINT stays blocked, and is pending if one came.
Result<RunRecord> await_run(const Invocation& call, ApiClient node, const std::string& id);

}  // namespace troupe::cli
