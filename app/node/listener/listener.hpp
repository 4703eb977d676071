#pragma once

#include <memory>

#include "drivers/http/server.hpp"

namespace troupe {

class Node;

// Opens the node's TCP port, which anyone may reach. Returns null if the node is to have none.
Result<std::unique_ptr<http::Server>> open_listener(Node& node);

}  // namespace troupe
