#include "helpers/gateway/rules/proxy_policy.hpp"

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr std::uint16_t http_port = 80;
constexpr std::uint16_t https_port = 443;

Checked<HostPort> read_destination(std::string_view authority, std::uint16_t default_port) {
  const auto destination = parse_host(authority);
  if (!destination || destination->is_wildcard()) {
    return reject(403, "the proxy takes only a host's name or address, with or without a port");
  }
  return HostPort{destination->host, destination->port == 0 ? default_port : destination->port};
}

// The connection serves this one request, since the next may be for another host.
std::string origin_head(const RequestHead& request, std::string_view authority,
                        std::string_view path) {
  Headers headers{{"host", std::string(authority)}, {"connection", "close"}};
  std::ranges::copy_if(request.headers, std::back_inserter(headers), [](const Header& header) {
    return header.name != "host" && !is_hop_by_hop(header.name);
  });
  const auto* start = path.starts_with('/') ? " " : " /";
  return format_head(request.method + start + std::string(path) + " HTTP/1.1", headers);
}

}  // namespace

bool is_proxy_request(const RequestHead& request) { return !request.target.starts_with('/'); }

Checked<ProxyRequest> read_proxy_request(const RequestHead& request) {
  if (request.method == "CONNECT") {
    return read_destination(request.target, https_port).map([](const HostPort& destination) {
      return ProxyRequest{.destination = destination};
    });
  }
  constexpr std::string_view scheme = "http://";
  if (lowercase(request.target.substr(0, scheme.size())) != scheme) {
    return reject(400, "the proxy takes CONNECT, or an http:// URL");
  }
  const auto rest = std::string_view(request.target).substr(scheme.size());
  const auto authority = rest.substr(0, rest.find_first_of("/?"));
  return read_destination(authority, http_port).map([&](const HostPort& destination) {
    return ProxyRequest{destination,
                        origin_head(request, authority, rest.substr(authority.size()))};
  });
}

std::string why_refused(const RefusedHost& refused) {
  switch (refused.cause) {
    case RefusedHost::Cause::private_address:
      return refused.host + " is not in this run's `network` as a host with `private: true`";
    case RefusedHost::Cause::link_local:
      return refused.host + " is link-local, and such a host is never allowed";
    case RefusedHost::Cause::unlisted: break;
  }
  return refused.host + " is not in this run's `network`";
}

}  // namespace troupe::gateway
