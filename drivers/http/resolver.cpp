#include "drivers/http/resolver.hpp"

#include <cstring>
#include <memory>

#include <netdb.h>
#include <netinet/in.h>

namespace troupe {

Result<std::vector<Address>> resolve_host(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &first); error != 0) {
    return fail(Fault::not_found, host + ": cannot resolve: " + ::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  std::vector<Address> addresses;
  for (const auto* each = first; each != nullptr; each = each->ai_next) {
    addresses.push_back(address_of(*each->ai_addr));
  }
  return addresses;
}

SocketAddress::SocketAddress(const Address& address, std::uint16_t port) {
  if (is_ipv4(address)) {
    sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&ipv4.sin_addr, &address[ipv4_offset], sizeof ipv4.sin_addr);
    std::memcpy(&storage_, &ipv4, sizeof ipv4);
  } else {
    sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    std::memcpy(&ipv6.sin6_addr, address.data(), address.size());
    std::memcpy(&storage_, &ipv6, sizeof ipv6);
  }
}

}  // namespace troupe
