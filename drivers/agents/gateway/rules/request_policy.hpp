#pragma once

#include <optional>
#include <string>

#include "drivers/agents/gateway/rules/http.hpp"
#include "drivers/agents/gateway_protocol.hpp"

namespace troupe::gateway {

struct ModelRequest {
  std::string body;  // The job's own bytes, unless they had to be amended.
  std::optional<Price> price;
};

Checked<ModelRequest> check_request(const Upstream& upstream, std::string body);

}  // namespace troupe::gateway
