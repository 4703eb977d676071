#include "helpers/gateway/proxy.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "drivers/http/resolver.hpp"
#include "drivers/posix/files.hpp"
#include "helpers/gateway/rules/proxy_policy.hpp"
#include "helpers/gateway/tunnel.hpp"

namespace troupe::gateway {
namespace {

constexpr timeval connect_limit{.tv_sec = 10};  // This limit applies to each address.

void send_without_delay(const Fd& socket) {
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Result<Fd> connect_to(const SocketAddress& address) {
  Fd socket(::socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
  send_without_delay(socket);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &connect_limit, sizeof connect_limit);
  if (::connect(socket.get(), address.get(), address.size()) != 0) {
    errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
    return system_failure("connect");
  }
  return socket;
}

const std::string& hosts_file() {
  static const auto text = read_regular_file("/etc/hosts", 64UL << 10).value_or("");
  return text;
}

// The name is resolved once, so the addresses that are checked are those that are connected to.
Checked<Fd> connect_if_allowed(const HostPort& destination, const Network& network,
                               Ledger& ledger) {
  const auto refuse_host = [&](const RefusedHost& refused) {
    ledger.note_refused_host(refused);
    return reject(403, why_refused(refused));
  };
  if (!is_listed(network, destination)) {
    return refuse_host(refusal_of_unlisted(destination, hosts_file()));
  }
  const auto addresses = resolve_host(destination.host);
  if (!addresses) {
    return reject(502, addresses.error().message);
  }
  if (const auto refused = refusal_of_listed(network, destination, *addresses)) {
    return refuse_host(*refused);
  }
  std::string cause;
  for (const auto& address : *addresses) {
    auto socket = connect_to({address, destination.port});
    if (socket) {
      ledger.note_reached_host(entry_for(destination));
      return std::move(*socket);
    }
    cause = socket.error().message;
  }
  return reject(502, destination.host + ": " + cause);
}

}  // namespace

std::optional<Rejection> serve_proxy_request(const RequestHead& head, const Network& network,
                                             JobConnection& job, Ledger& ledger) {
  const auto request = read_proxy_request(head);
  if (!request) {
    return request.error();
  }
  const auto remote = connect_if_allowed(request->destination, network, ledger);
  if (!remote) {
    return remote.error();
  }
  const auto* greeting = request->head.empty() ? "HTTP/1.1 200 Connection established\r\n\r\n" : "";
  run_tunnel({job.socket(), greeting}, {remote->get(), request->head + job.take_unread()});
  return std::nullopt;
}

void forward_connection(const Fd& job, const HostPort& destination, const Network& network,
                        Ledger& ledger) {
  if (const auto remote = connect_if_allowed(destination, network, ledger)) {
    send_without_delay(job);
    run_tunnel({job.get()}, {remote->get()});
  }
}

}  // namespace troupe::gateway
