#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "helpers/gateway/rules/json_scanner.hpp"
#include "messages/metering.hpp"

// A ProviderFault classifies a provider's failure as transient or permanent.
namespace troupe::gateway {

struct ProviderFault {
  enum class Kind : std::uint8_t {
    rate_limit,
    outage,
    bad_request,  // The job may get further with another request, such as a shorter one.
    permanent,    // No request of this run can succeed, as when its model does not exist.
    bad_key,
    no_quota,
  };

  Kind kind = Kind::outage;
  std::string message;  // The message quotes the provider.

  [[nodiscard]] bool is_transient() const {
    return kind == Kind::rate_limit || kind == Kind::outage;
  }
};

// A ProviderError holds the parts of an error, which every API arranges in its own way.
struct ProviderError {
  std::string code;
  std::string type;
  std::string message;
  std::string cause;  // A router, such as OpenRouter, heard this from the provider behind it.

  // Keeps the value if it is one of the parts.
  void take(const JsonScanner::Scalar& scalar);
};

// Classifies a reply whose status is not a success, by the start of its body.
ProviderFault fault_in_reply(int status, std::string_view body);

// Classifies an error that came inside a successful reply.
ProviderFault fault_in_event(const ProviderError& error);

// Returns what the run's verdict says if this failure ends the run.
CallFailure failure_from(const ProviderFault& fault);

}  // namespace troupe::gateway
