#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/problem.hpp"
#include "messages/access.hpp"

// These functions read the bodies of the API's requests for tokens and for a local web page.
namespace troupe {

struct TokenRequest {
  std::string name;
  AccessRole role = AccessRole::viewer;
  Duration lifetime = std::chrono::days(90);
};

Loaded<TokenRequest> read_token_request(std::string_view json);

struct LocalSiteRequest {
  std::string site;
  std::uint16_t port = 0;
};

Loaded<LocalSiteRequest> read_local_site_request(std::string_view json);

}  // namespace troupe
