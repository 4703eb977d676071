#include "helpers/runner/gateway_port.hpp"

#include <cerrno>

#include <netinet/in.h>
#include <sys/socket.h>

#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/fd_passing.hpp"
#include "drivers/posix/files.hpp"
#include "helpers/runner/tool_variables.hpp"
#include "messages/network_rules.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_marked_file = 1UL << 20;

Result<Done> hand_over_loopback_port(const LoopbackPort& port) {
  Fd socket(::socket(port.is_ipv6() ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) {  // The gateway expects a socket even where the kernel has no IPv6.
    socket = Fd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  }
  if (auto sent = send_descriptor(runner_fd::gateway, socket); !sent) {
    return sent;
  }
  const auto answer = read_up_to(runner_fd::gateway, 1);
  errno = answer.empty() ? EPIPE : static_cast<unsigned char>(answer.front());
  // Without IPv6, a name such as localhost still works through its other address.
  if (errno == 0 || (port.is_ipv6() && port.address != port.destination.host)) {
    return Done{};
  }
  return system_failure("open the port for " + entry_for(port.destination) + " in the sandbox");
}

Result<std::uint16_t> hand_over_port() {
  const Fd listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener.get(), generic, size) != 0 || ::listen(listener.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener.get(), generic, &size) != 0) {
    return system_failure("open a loopback port for the gateway");
  }
  return send_descriptor(runner_fd::gateway, listener).map([&](Done) {
    return std::uint16_t{ntohs(address.sin_port)};
  });
}

std::string filled(std::string text, const std::string& url) {
  for (auto at = text.find(gateway_url_mark); at != std::string::npos;
       at = text.find(gateway_url_mark, at)) {
    text.replace(at, gateway_url_mark.size(), url);
  }
  return text;
}

}  // namespace

Result<Done> open_gateway_port(const RunnerOrders& orders, Program& worker) {
  // The listed ports come first, or the kernel might pick one of them for the gateway's own.
  for (const auto& listed : loopback_ports(orders.proxy.value_or(Network{}))) {
    if (auto opened = hand_over_loopback_port(listed); !opened) {
      return opened;
    }
  }
  const auto port = hand_over_port();
  if (!port) {
    return failure_of(port);
  }
  if (orders.proxy) {
    point_tools_at_proxy(worker, *port);
  }
  const auto url = "http://127.0.0.1:" + std::to_string(*port);
  for (auto& variable : worker.env) {
    if (!variable.starts_with("PI_COMMAND=")) {  // A command's bytes are the user's.
      variable = filled(variable, url);
    }
  }
  for (const auto& file : orders.marked_files) {
    const auto text = read_regular_file(file, max_marked_file);
    if (auto written = write_file(file, filled(text.value_or(""), url)); !written) {
      return written;
    }
  }
  return Done{};
}

Result<Done> unlock_model() {
  if (!write_all(runner_fd::gateway, gateway_order::unlock_model) ||
      read_up_to(runner_fd::gateway, 1).empty()) {
    return fail(Fault::unavailable, "the gateway ended before the worker could start");
  }
  return Done{};
}

}  // namespace troupe
