#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "drivers/keeper/gateway_protocol.hpp"

namespace troupe::gateway {

// Credentials holds the provider's headers, whose tokens may expire in the middle of an attempt.
class Credentials {
 public:
  explicit Credentials(std::vector<ProviderHeader> headers) : headers_(std::move(headers)) {}

  std::vector<ProviderHeader> current();

  // Renews the tokens, and returns whether they now differ from those that the provider refused.
  // The error comes from a secret's command.
  tl::expected<bool, std::string> renew(const std::vector<ProviderHeader>& refused);

 private:
  std::mutex mutex_;
  std::vector<ProviderHeader> headers_;
};

}  // namespace troupe::gateway
