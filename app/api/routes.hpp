#pragma once

#include <string>

#include "drivers/http/server.hpp"

namespace troupe {

class Node;

// The control API.
void route(Node& node, const http::Request& request, http::Respond respond);

// The answer to something that is no request at all.
http::Response reject_request(unsigned status, const std::string& message);

}  // namespace troupe
