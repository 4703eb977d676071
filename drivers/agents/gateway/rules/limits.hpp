#pragma once

#include <optional>
#include <string>

#include "messages/metering.hpp"

namespace troupe::gateway {

// Why no more calls are let through.
struct Stop {
  Reason reason;
  std::string message;
};

// `used` has a turn for every call let through, and the tokens and cost of those that have ended.
std::optional<Stop> limit_reached(const Allowance& allowance, const Usage& used);

}  // namespace troupe::gateway
