#pragma once

#include <string_view>

namespace troupe {

// A secret that is a whole Authorization header leaks just as much without its first word.
inline std::string_view bare_token(std::string_view secret) {
  for (const std::string_view scheme : {"Bearer ", "bearer ", "Basic ", "Token ", "token "}) {
    if (secret.starts_with(scheme)) {
      return secret.substr(scheme.size());
    }
  }
  return secret;
}

}  // namespace troupe
