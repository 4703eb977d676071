#include "helpers/runner/gateway_port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/fd_passing.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_marked_file = 1UL << 20;

Result<std::string> hand_over_port() {
  const Fd listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener.get(), generic, size) != 0 || ::listen(listener.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener.get(), generic, &size) != 0) {
    return system_failure("open a loopback port for the gateway");
  }
  return send_descriptor(runner_fd::gateway, listener).map([&](Done) {
    return "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  });
}

std::string filled(std::string text, const std::string& url) {
  const auto at = text.find(gateway_url_mark);
  return at == std::string::npos ? text : text.replace(at, gateway_url_mark.size(), url);
}

}  // namespace

Result<Done> open_gateway_port(const RunnerOrders& orders, Program& worker) {
  const auto url = hand_over_port();
  if (!url) {
    return failure_of(url);
  }
  for (auto& variable : worker.env) {
    if (!variable.starts_with("PI_COMMAND=")) {  // A command's bytes are the user's.
      variable = filled(variable, *url);
    }
  }
  for (const auto& file : orders.marked_files) {
    const auto text = read_regular_file(file, max_marked_file);
    if (auto written = write_file(file, filled(text.value_or(""), *url)); !written) {
      return written;
    }
  }
  return Done{};
}

Result<Done> unlock_model() {
  if (!write_all(runner_fd::gateway, "u") || read_up_to(runner_fd::gateway, 1).empty()) {
    return fail(Fault::unavailable, "the gateway ended while the command in `when` ran");
  }
  return Done{};
}

}  // namespace troupe
