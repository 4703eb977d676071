#pragma once

#include "app/api/client.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// Connects to the project's node. Fault::unavailable means that none is running.
Result<ApiClient> running_node(const Invocation& call);

// The same, but it starts one in the background if need be.
Result<ApiClient> reach_node(const Invocation& call);

// The same, for a command that starts work: the node must go by the config that the user has now.
Result<ApiClient> reach_current_node(const Invocation& call);

}  // namespace troupe::cli
