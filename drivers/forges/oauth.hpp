#pragma once

#include <string>

#include "drivers/forges/forge.hpp"

// A person signs in with OAuth's authorization code and PKCE. The token that this gives is used
// once, to ask whose it is, and is not kept. The forge's settings must have `oauth`.
namespace troupe::forges {

struct SignInAttempt {
  std::string redirect_uri;
  std::string verifier;  // Only the browser that began the attempt holds this secret.

  // The forge hands this back, which ties its answer to that browser.
  [[nodiscard]] std::string state() const;
};

std::string authorization_url(const Forge& settings, const SignInAttempt& attempt);

// Blocks for two calls to the forge.
ForgeResult<Person> who_signed_in(const Forge& settings, const SignInAttempt& attempt,
                                  const std::string& code);

}  // namespace troupe::forges
