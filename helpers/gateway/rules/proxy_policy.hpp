#pragma once

#include <string>

#include "helpers/gateway/rules/http.hpp"
#include "messages/network_rules.hpp"

namespace troupe::gateway {

struct ProxyRequest {
  HostPort destination;
  std::string head;  // The destination is sent this head first. It is empty for CONNECT.
};

// Whether the request is meant for a proxy, and not for the model's API.
bool is_proxy_request(const RequestHead& request);

Checked<ProxyRequest> read_proxy_request(const RequestHead& request);

// Returns what the job is told about a refusal.
std::string why_refused(const RefusedHost& refused);

}  // namespace troupe::gateway
