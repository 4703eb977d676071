#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <sys/socket.h>

namespace troupe {

// An IPv6 address, or an IPv4 address in its mapped form.
using Address = std::array<std::uint8_t, 16>;
constexpr std::size_t ipv4_offset = 12;

std::optional<Address> parse_address(const std::string& text);

// Returns the shortest form, which for an IPv4 address is its own.
std::string address_text(const Address& address);

bool is_ipv4(const Address& address);

// Converts an IPv4 or IPv6 socket address.
Address address_of(const sockaddr& socket_address);

// Returns whether the address is on the public internet, and is not local, private or special.
bool is_public(const Address& address);

bool is_link_local(const Address& address);

// An IPv6 address may be in brackets, as a URL has it.
bool is_loopback_host(const std::string& host);

}  // namespace troupe
