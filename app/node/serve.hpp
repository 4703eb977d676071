#pragma once

#include "app/node/node_mode.hpp"
#include "config/config.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Runs a node in this process until it is told to stop. The caller has started the log.
Result<Done> serve(const Project& project, Config config, NodeMode mode);

}  // namespace troupe
