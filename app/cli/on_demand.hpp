#pragma once

#include "app/api/client.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// With TROUPE_URL, all these functions lead to that node, and start none.
Result<NodeAddress> node_address(const Invocation& call);

// Connects to the project's node. Fault::unavailable means that none is running.
Result<ApiClient> running_node(const Invocation& call);

// Connects to the project's node, and starts one in the background if none is running.
Result<ApiClient> reach_node(const Invocation& call);

// Like `reach_node`, for a command that starts work: it makes sure that the node has the user's
// current config.
Result<ApiClient> reach_current_node(const Invocation& call);

}  // namespace troupe::cli
