#pragma once

#include <memory>

#include "drivers/http/server.hpp"

namespace troupe {

class Node;

// Opens the node's TCP port, which anyone may reach. Returns null if the node is to have none.
Result<std::unique_ptr<http::Server>> open_listener(Node& node);

// Opens a listener on loopback that has only the web page and the API.
Result<std::unique_ptr<http::Server>> open_local_listener(Node& node, const std::string& site,
                                                          std::uint16_t port);

}  // namespace troupe
