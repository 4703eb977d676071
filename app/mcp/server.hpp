#pragma once

#include "app/cli/commands.hpp"

namespace troupe::cli {

// `troupe mcp` answers the Model Context Protocol's requests until its input ends.
Outcome serve_mcp(const Invocation& call);

}  // namespace troupe::cli
