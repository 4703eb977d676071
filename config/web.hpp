#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"

namespace troupe {

// A WebAddress is a URL without a path. Its host is in lower case, and an IPv6 one is in brackets.
struct WebAddress {
  bool is_secure = false;
  std::string host;
  std::uint16_t port = 0;

  // These two are written as a browser writes its Host and Origin headers.
  [[nodiscard]] std::string authority() const {
    return port == (is_secure ? 443 : 80) ? host : host + ':' + std::to_string(port);
  }
  [[nodiscard]] std::string origin() const {
    return (is_secure ? "https://" : "http://") + authority();
  }
};

struct Web {
  WebAddress url;
  std::optional<ForgeName> login;
  std::vector<std::string> admins;  // The logins are in lower case.
};

}  // namespace troupe
