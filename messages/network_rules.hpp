#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/addresses.hpp"
#include "messages/network.hpp"

// These functions say what the entries of a `network` allow. They look nothing up.
namespace troupe {

// As the host of an entry, this word stands for every host whose addresses are all public.
constexpr std::string_view any_public_host = "public";

struct HostPort {
  // The host is a name in lower case, or an address in its shortest form and without brackets.
  std::string host;
  std::uint16_t port = 0;  // In an entry, 0 stands for the web's two ports.

  [[nodiscard]] bool is_wildcard() const { return host.starts_with('*'); }

  friend bool operator==(const HostPort&, const HostPort&) = default;
};

// Reads a name, `*.` and a name, or an address, each with or without a port. An IPv6 address needs
// brackets before a port.
std::optional<HostPort> parse_host(std::string_view text);

// Returns the entry that would allow the destination.
std::string entry_for(const HostPort& destination);

// Whether an entry matches the destination. No other name may be looked up, since a look-up can
// itself carry data out.
bool is_listed(const Network& network, const HostPort& destination);

// Returns why a listed destination that has these addresses is refused, if it is.
std::optional<RefusedHost> refusal_of_listed(const Network& network, const HostPort& destination,
                                             const std::vector<Address>& addresses);

// Returns the refusal of a destination that is not listed. Its cause is a guess at what would
// refuse it if it were, from its name and from `hosts_file`, which is the text of /etc/hosts.
RefusedHost refusal_of_unlisted(const HostPort& destination, std::string_view hosts_file);

// A LoopbackPort is a port on the job's loopback that leads to the same one on the machine's.
struct LoopbackPort {
  std::string address;
  HostPort destination;

  [[nodiscard]] bool is_ipv6() const { return address.find(':') != std::string::npos; }

  friend bool operator==(const LoopbackPort&, const LoopbackPort&) = default;
};

// Most tools use no proxy for a loopback address, so the entries that name one get ports instead.
std::vector<LoopbackPort> loopback_ports(const Network& network);

}  // namespace troupe
