#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <sys/socket.h>

#include "messages/addresses.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Returns the addresses of a name, best first. An address that is written out resolves to itself.
Result<std::vector<Address>> resolve_host(const std::string& host);

// A SocketAddress is an address and a port as `bind` and `connect` take them.
class SocketAddress {
 public:
  SocketAddress(const Address& address, std::uint16_t port);

  [[nodiscard]] int family() const { return storage_.ss_family; }
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  [[nodiscard]] socklen_t size() const { return sizeof storage_; }

 private:
  sockaddr_storage storage_{};
};

}  // namespace troupe
