#pragma once

#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/child.hpp"

namespace troupe {

// Opens a port on the job's loopback and hands it to the gateway, so that no byte has to be carried
// across the sandbox's wall. Then puts its URL wherever the mark stands. The ports that
// `network` lists on the loopback are handed over too.
Result<Done> open_gateway_port(const RunnerOrders& orders, Program& worker);

// Lets the job call its model from now on, and waits until the gateway has taken that in.
Result<Done> unlock_model();

}  // namespace troupe
