#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <sys/socket.h>

namespace troupe::gateway {

// An IPv6 address, or an IPv4 address in its mapped form.
using Address = std::array<std::uint8_t, 16>;

std::optional<Address> parse_address(const std::string& text);

// For a socket address of either family.
Address address_of(const sockaddr& socket_address);

// Whether it belongs to the internet at large, and not to a machine, a site or a special purpose.
bool is_public(const Address& address);

// For the host of a URL, where IPv6 is in brackets.
bool is_loopback_host(const std::string& host);

}  // namespace troupe::gateway
