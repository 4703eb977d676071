#include "helpers/gateway/rules/proxy_policy.hpp"

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr std::size_t max_name_bytes = 253;
constexpr std::uint16_t http_port = 80;
constexpr std::uint16_t https_port = 443;

bool is_host_name(std::string_view name) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789-_.";
  return !name.empty() && name.size() <= max_name_bytes &&
         name.find_first_not_of(letters) == std::string_view::npos && name.front() != '.' &&
         name.front() != '-' && name.back() != '.' && name.find("..") == std::string_view::npos;
}

// Parses HOST or HOST:PORT. The port is 0 where none is given.
std::optional<Destination> split_authority(std::string_view authority) {
  const auto colon = authority.find(':');
  Destination destination{.host = lowercase(authority.substr(0, colon))};
  if (destination.host.ends_with('.')) {
    destination.host.pop_back();
  }
  if (colon == std::string_view::npos) {
    return destination;
  }
  destination.port = parse_number<std::uint16_t>(authority.substr(colon + 1)).value_or(0);
  return destination.port == 0 ? std::nullopt : std::optional(destination);
}

Checked<Destination> read_destination(std::string_view authority, std::uint16_t default_port) {
  auto destination = split_authority(authority);
  if (!destination || !is_host_name(destination->host)) {
    return reject(403, "the proxy takes only a host's name, with or without a port");
  }
  return Destination{destination->host, destination->port == 0 ? default_port : destination->port};
}

bool is_web_port(std::uint16_t port) { return port == http_port || port == https_port; }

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
    return read_destination(request.target, https_port).map([](const Destination& destination) {
      return ProxyRequest{.destination = destination};
    });
  }
  constexpr std::string_view scheme = "http://";
  if (lowercase(request.target.substr(0, scheme.size())) != scheme) {
    return reject(400, "the proxy takes CONNECT, or an http:// URL");
  }
  const auto rest = std::string_view(request.target).substr(scheme.size());
  const auto authority = rest.substr(0, rest.find_first_of("/?"));
  return read_destination(authority, http_port).map([&](const Destination& destination) {
    return ProxyRequest{destination,
                        origin_head(request, authority, rest.substr(authority.size()))};
  });
}

bool is_listed(const std::vector<std::string>& hosts, const Destination& destination) {
  return std::ranges::any_of(hosts, [&](const std::string& text) {
    const auto entry = split_authority(text);
    return entry && entry->host == destination.host &&
           (entry->port == 0 ? is_web_port(destination.port) : entry->port == destination.port);
  });
}

std::string entry_for(const Destination& destination) {
  return is_web_port(destination.port) ? destination.host
                                       : destination.host + ":" + std::to_string(destination.port);
}

}  // namespace troupe::gateway
