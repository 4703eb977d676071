#pragma once

#include <string>

#include "drivers/keeper/gateway_protocol.hpp"
#include "helpers/gateway/rules/http.hpp"

// These rules cover the HTTP side of the three model APIs: paths, credentials, headers and errors.
namespace troupe::gateway {

// A Route says where a job's request goes. None of the job's own text is in the URL.
struct Route {
  std::string url;
  Headers headers;  // The provider's own headers, with the key, are added for each try.
  bool metered = true;
  std::string method = "POST";
};

// Says whether a request has the key that the job was given.
bool shows_token(const Headers& headers, const std::string& token);

Route with_credentials(Route route, const std::vector<ProviderHeader>& credentials);

Checked<Route> route_request(const Upstream& upstream, const RequestHead& request);

// Returns those of the provider's headers that the job gets. The body reaches the job decoded and
// framed anew.
Headers headers_for_job(Headers headers);

// The SDKs of both OpenAI and Anthropic obey this header, whatever the status.
inline const Header no_retry{"x-should-retry", "false"};

std::string error_body(ModelApi api, const Rejection& rejection);

}  // namespace troupe::gateway
