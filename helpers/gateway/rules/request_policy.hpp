#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "drivers/keeper/gateway_protocol.hpp"
#include "helpers/gateway/rules/http.hpp"
#include "helpers/gateway/rules/pricing.hpp"

namespace troupe::gateway {

struct ModelRequest {
  std::string body;  // These are the job's own bytes, unless they had to be amended.
  std::optional<Price> price;
  CallSize size;
};

// Only some providers accept `service_tier`. Those are asked for the tier of the listed prices.
enum class Tiers : std::uint8_t { none, known };

Checked<ModelRequest> check_request(const Upstream& upstream, std::string body,
                                    Tiers tiers = Tiers::none);

}  // namespace troupe::gateway
