#pragma once

#include "app/console/background_tasks.hpp"

namespace troupe::console {

// Runs the console, and ends the process with it: a thread may still be waiting for a node that
// does not answer. Returns only if the console could not start.
Failure run_session(SessionContext context, bool read_only);

}  // namespace troupe::console
