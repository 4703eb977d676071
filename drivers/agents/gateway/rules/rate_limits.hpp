#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/agents/gateway/rules/http.hpp"
#include "messages/time.hpp"

namespace troupe::gateway {

// How long to wait after a 429, given how often this call has waited already.
Duration retry_delay(const Headers& headers, int earlier_waits, Instant now);

// What the provider said, if its error means that the account has no credit or quota left.
std::optional<std::string> exhausted_quota(int status, std::string_view body);

}  // namespace troupe::gateway
