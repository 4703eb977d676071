#include "drivers/forges/gitlab/uploads.hpp"

#include <cstddef>

#include <fmt/core.h>

#include "drivers/http/url_encoding.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {

std::optional<std::string> upload_path(std::string_view address) {
  constexpr std::size_t secret_length = 32;
  const auto parts = reading::split(address.substr(0, address.find_first_of("?#")), '/');
  if (parts.size() < 4 || parts[parts.size() - 3] != "uploads") {
    return std::nullopt;
  }
  const auto secret = parts[parts.size() - 2];
  const auto name = http::url_decoded(parts.back()).value_or("");
  if (secret.size() != secret_length ||
      secret.find_first_not_of("0123456789abcdef") != secret.npos ||
      name.find_first_not_of('.') == name.npos || name.find('/') != name.npos) {
    return std::nullopt;
  }
  return fmt::format("/uploads/{}/{}", secret, http::url_encoded(name));
}

}  // namespace troupe::forges::gitlab
