#include "helpers/gateway/proxy.hpp"

#include <memory>

#include <netdb.h>
#include <netinet/tcp.h>

#include "drivers/http/addresses.hpp"
#include "helpers/gateway/rules/proxy_policy.hpp"
#include "helpers/gateway/tunnel.hpp"

namespace troupe::gateway {
namespace {

constexpr timeval connect_limit{.tv_sec = 10};  // This limit applies to each address.

Result<Fd> connect_to(const addrinfo& address) {
  Fd socket(::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &connect_limit, sizeof connect_limit);
  if (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0) {
    errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
    return system_failure("connect");
  }
  return socket;
}

// The name is resolved once, so the addresses that are checked are those that are connected to.
Checked<Fd> connect_if_public(const Destination& destination) {
  const auto& host = destination.host;
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const auto port = std::to_string(destination.port);
  if (const int error = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &first); error != 0) {
    return reject(502, host + ": cannot resolve: " + ::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  for (const auto* each = first; each != nullptr; each = each->ai_next) {
    if (!is_public(address_of(*each->ai_addr))) {
      return reject(403, host + " has an address that is not public, which needs `network: open`");
    }
  }
  std::string cause;
  for (const auto* each = first; each != nullptr; each = each->ai_next) {
    auto socket = connect_to(*each);
    if (socket) {
      return std::move(*socket);
    }
    cause = socket.error().message;
  }
  return reject(502, host + ": " + cause);
}

}  // namespace

std::optional<Rejection> serve_proxy_request(const RequestHead& head,
                                             const std::vector<std::string>& hosts,
                                             JobConnection& job, Ledger& ledger) {
  const auto request = read_proxy_request(head);
  if (!request) {
    return request.error();
  }
  // The list is checked before the name is resolved, since a look-up can itself carry data out.
  if (!is_listed(hosts, request->destination)) {
    const auto entry = entry_for(request->destination);
    ledger.note_refused_host(entry);
    return Rejection{403, entry + " is not in this run's `network`"};
  }
  const auto remote = connect_if_public(request->destination);
  if (!remote) {
    return remote.error();
  }
  const auto* greeting = request->head.empty() ? "HTTP/1.1 200 Connection established\r\n\r\n" : "";
  run_tunnel({job.socket(), greeting}, {remote->get(), request->head + job.take_unread()});
  return std::nullopt;
}

}  // namespace troupe::gateway
