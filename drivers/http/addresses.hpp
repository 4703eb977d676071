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

// Converts an IPv4 or IPv6 socket address.
Address address_of(const sockaddr& socket_address);

// Returns whether the address is on the public internet, and is not local, private or special.
bool is_public(const Address& address);

// Takes the host as a URL has it, with an IPv6 address in brackets.
bool is_loopback_host(const std::string& host);

}  // namespace troupe::gateway
