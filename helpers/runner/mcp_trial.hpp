#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/keeper/runner_orders.hpp"
#include "drivers/secrets/secret_mask.hpp"

namespace troupe {

// Starts all of the run's MCP servers at once, asks each to `initialize`, and stops them again. The
// gateway asks the remote ones. Returns what went wrong with the first that fails, if one does.
std::optional<std::string> try_mcp_servers(const RunnerOrders& orders,
                                           const std::vector<std::string>& env,
                                           const SecretMask& mask);

}  // namespace troupe
