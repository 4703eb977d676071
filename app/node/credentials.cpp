#include "app/node/credentials.hpp"

#include <system_error>

#include <unistd.h>

#include "drivers/forges/proof.hpp"

namespace troupe {

std::string new_secret() {
  std::string bytes(32, '\0');
  if (::getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error(errno, std::system_category(), "getentropy");
  }
  return forges::to_hex(bytes);
}

// A secret is too long to guess, so it needs no slow hash.
std::string hash_of_secret(const std::string& secret) {
  return forges::to_hex(forges::sha256(secret));
}

// The prefix lets people and secret scanners tell what a token is.
NewCredential issue(Credential credential, Instant now, Duration lifetime) {
  auto secret = (credential.kind == CredentialKind::token ? "troupe_" : "") + new_secret();
  credential.hash = hash_of_secret(secret);
  credential.created_at = now;
  credential.expires_at = now + lifetime;
  return {std::move(secret), std::move(credential)};
}

}  // namespace troupe
