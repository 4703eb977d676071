#pragma once

#include <string>

#include "app/api/client.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// Follows a run that the user has just submitted, until its family has ended. Ctrl-C cancels it,
// also one that came while SIGINT was blocked for the submission.
Outcome attend_run(const Invocation& call, ApiClient node, const std::string& id);

}  // namespace troupe::cli
