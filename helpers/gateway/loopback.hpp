#pragma once

#include "drivers/posix/fd.hpp"
#include "messages/network_rules.hpp"

namespace troupe::gateway {

// Takes a socket of the job's network from the runner, listens on it at `port`, and tells the
// runner how that went. The result is empty if it failed.
Fd open_loopback_port(const LoopbackPort& port);

}  // namespace troupe::gateway
