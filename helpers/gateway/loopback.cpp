#include "helpers/gateway/loopback.hpp"

#include <cerrno>

#include "drivers/http/resolver.hpp"
#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/posix/fd_passing.hpp"

namespace troupe::gateway {

// The runner has no right to bind a port under 1024. The gateway has, since its user owns the
// sandbox's namespaces and it stands outside of them.
Fd open_loopback_port(const LoopbackPort& port) {
  auto socket = receive_descriptor(gateway_fd::runner);
  const SocketAddress address(parse_address(port.address).value(), port.destination.port);
  const bool listens = ::bind(socket.get(), address.get(), address.size()) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  write_all(gateway_fd::runner, std::string(1, static_cast<char>(listens ? 0 : errno)));
  return listens ? std::move(socket) : Fd();
}

}  // namespace troupe::gateway
