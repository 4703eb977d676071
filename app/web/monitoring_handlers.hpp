#pragma once

#include <functional>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe {

class Node;

// The metrics, for the listener and the control API alike.
void gather_metrics(Node& node, const std::function<void(Result<http::Response>)>& then);

}  // namespace troupe
