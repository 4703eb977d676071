#pragma once

#include <string>

#include "messages/access.hpp"

namespace troupe {

// Returns 256 random bits as text.
std::string new_secret();

std::string hash_of_secret(const std::string& secret);

struct NewCredential {
  std::string secret;  // The secret is handed out once, and is never stored.
  Credential stored;
};

// Completes a credential with a secret and its times.
NewCredential issue(Credential credential, Instant now, Duration lifetime);

}  // namespace troupe
