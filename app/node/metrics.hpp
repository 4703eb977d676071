#pragma once

#include <functional>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe {

class Node;

// This is shorter than a scraper waits, so that the scraper gets a 503 rather than nothing.
constexpr Duration monitoring_timeout = std::chrono::seconds(3);

// Makes the page of metrics that the listener and the control API both serve.
void gather_metrics(Node& node, const std::function<void(Result<http::Response>)>& then);

}  // namespace troupe
