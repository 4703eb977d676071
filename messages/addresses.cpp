#include "messages/addresses.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include <arpa/inet.h>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// These blocks are from IANA's registries of special-purpose addresses.
constexpr auto special_blocks = std::to_array<std::string_view>({
    "0.0.0.0/8",        // this network
    "10.0.0.0/8",       // private
    "100.64.0.0/10",    // carrier-grade NAT
    "127.0.0.0/8",      // loopback
    "169.254.0.0/16",   // link-local
    "172.16.0.0/12",    // private
    "192.0.0.0/24",     // protocol assignments
    "192.0.2.0/24",     // documentation
    "192.88.99.0/24",   // 6to4 relays
    "192.168.0.0/16",   // private
    "198.18.0.0/15",    // benchmarks
    "198.51.100.0/24",  // documentation
    "203.0.113.0/24",   // documentation
    "224.0.0.0/3",      // multicast, reserved and broadcast
    "2001::/23",        // protocol assignments, with Teredo
    "2001:db8::/32",    // documentation
    "2002::/16",        // 6to4
    "3fff::/20",        // documentation
});

Address mapped(const void* ipv4) {
  Address address{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::memcpy(&address[ipv4_offset], ipv4, sizeof(in_addr));
  return address;
}

bool is_in(const Address& address, std::string_view block) {
  const auto slash = block.find('/');
  const auto base = parse_address(std::string(block.substr(0, slash))).value();
  const bool ipv4 = block.find(':') == std::string_view::npos;
  const auto bits = reading::parse_number<std::size_t>(block.substr(slash + 1)).value() +
                    (ipv4 ? 8 * ipv4_offset : 0);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ base[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

// A NAT64 address leads to the IPv4 address at its end.
Address behind_nat64(const Address& address) {
  return is_in(address, "64:ff9b::/96") ? mapped(&address[ipv4_offset]) : address;
}

}  // namespace

std::optional<Address> parse_address(const std::string& text) {
  if (text.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  if (in_addr ipv4{}; ::inet_pton(AF_INET, text.c_str(), &ipv4) == 1) {
    return mapped(&ipv4);
  }
  if (Address ipv6{}; ::inet_pton(AF_INET6, text.c_str(), ipv6.data()) == 1) {
    return ipv6;
  }
  return std::nullopt;
}

std::string address_text(const Address& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool ipv4 = is_ipv4(address);
  ::inet_ntop(ipv4 ? AF_INET : AF_INET6, &address[ipv4 ? ipv4_offset : 0], text.data(),
              INET6_ADDRSTRLEN);
  return text.data();
}

bool is_ipv4(const Address& address) { return is_in(address, "0.0.0.0/0"); }

Address address_of(const sockaddr& socket_address) {
  if (socket_address.sa_family == AF_INET) {
    return mapped(&reinterpret_cast<const sockaddr_in&>(socket_address).sin_addr);
  }
  return std::to_array(reinterpret_cast<const sockaddr_in6&>(socket_address).sin6_addr.s6_addr);
}

bool is_public(const Address& address) {
  const auto real = behind_nat64(address);
  const auto holds_it = [&](std::string_view block) { return is_in(real, block); };
  return (is_ipv4(real) || holds_it("2000::/3")) && std::ranges::none_of(special_blocks, holds_it);
}

bool is_link_local(const Address& address) {
  return is_in(behind_nat64(address), "169.254.0.0/16") || is_in(address, "fe80::/10");
}

bool is_loopback_host(const std::string& host) {
  const auto name =
      reading::lower_case(host.starts_with('[') ? host.substr(1, host.size() - 2) : host);
  if (const auto address = parse_address(name)) {
    return is_in(*address, "127.0.0.0/8") || is_in(*address, "::1/128");
  }
  return name == "localhost" || name.ends_with(".localhost");
}

}  // namespace troupe
