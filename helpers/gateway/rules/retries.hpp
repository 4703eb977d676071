#pragma once

#include <chrono>
#include <optional>

#include <tl/expected.hpp>

#include "helpers/gateway/rules/http.hpp"
#include "helpers/gateway/rules/provider_fault.hpp"
#include "messages/time.hpp"

namespace troupe::gateway {

// Returns how long the provider's headers ask a client to wait, if they do.
std::optional<Duration> asked_delay(const Headers& headers, Instant now);

// This class decides whether one call is sent again, and when.
class RetryPolicy {
 public:
  struct FailedTry {
    ProviderFault fault;
    std::optional<Duration> asked_delay;
    bool was_charged = false;
  };

  explicit RetryPolicy(Duration provider_wait) : provider_wait_(provider_wait) {}

  // Returns the delay before the next try, or the failure, with the reason why there will be none.
  tl::expected<Duration, ProviderFault> after(const FailedTry& failed,
                                              std::chrono::steady_clock::time_point now);

 private:
  Duration provider_wait_;
  int failures_ = 0;
  int charged_failures_ = 0;
  std::optional<std::chrono::steady_clock::time_point> outage_began_;
};

}  // namespace troupe::gateway
