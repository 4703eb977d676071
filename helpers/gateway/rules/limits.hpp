#pragma once

#include <optional>

#include "messages/metering.hpp"

namespace troupe::gateway {

// Returns the reason if no more calls may be made. `used` has a turn for every call that was let
// through, and the tokens and cost of those that have ended.
std::optional<CallFailure> limit_reached(const Allowance& allowance, const Usage& used);

// Whether the calls in flight, which use at most `in_flight`, could use up the tokens or the money.
bool could_use_up(const Allowance& allowance, const Usage& used, const Usage& in_flight);

}  // namespace troupe::gateway
