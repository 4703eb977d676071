#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "helpers/gateway/rules/http.hpp"

namespace troupe::gateway {

struct Destination {
  std::string host;  // The host is a well-formed name or IPv4 address, in lower case.
  std::uint16_t port = 0;
};

struct ProxyRequest {
  Destination destination;
  std::string head;  // The destination is sent this head first. It is empty for CONNECT.
};

// Whether the request is meant for a proxy, and not for the model's API.
bool is_proxy_request(const RequestHead& request);

Checked<ProxyRequest> read_proxy_request(const RequestHead& request);

// `hosts` are the entries of a run's `network`.
bool is_listed(const std::vector<std::string>& hosts, const Destination& destination);

// Returns the `network` entry that would allow the destination.
std::string entry_for(const Destination& destination);

}  // namespace troupe::gateway
