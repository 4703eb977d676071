#include <csignal>
#include <limits>
#include <thread>

#include <sys/resource.h>

#include "drivers/posix/fd_passing.hpp"
#include "helpers/gateway/loopback.hpp"
#include "helpers/gateway/server.hpp"

namespace {

void set_resource_limits() {
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);  // A core file would hold the key.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;  // A call takes five descriptors, and the usual limit is 1024.
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

// Returns when the runner has ended.
void obey_runner(troupe::gateway::Server& server) {
  using namespace troupe;
  for (std::string order; !(order = read_up_to(gateway_fd::runner, 1)).empty();) {
    if (order == gateway_order::try_mcp_servers) {
      server.try_mcp_servers();
    } else {
      server.unlock_model();
      write_all(gateway_fd::runner, gateway_order::unlock_model);
    }
  }
}

}  // namespace

int main() {
  using namespace troupe;
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  set_resource_limits();

  auto plan =
      decode_gateway_plan(read_up_to(gateway_fd::plan, std::numeric_limits<std::size_t>::max()));
  if (!plan) {
    write_all(STDERR_FILENO, "troupe-gateway got no plan; only a Troupe keeper can start it\n");
    return 2;
  }
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    write_all(STDERR_FILENO, "troupe-gateway cannot start libcurl\n");
    return 1;
  }
  gateway::Ledger ledger(plan->allowance, gateway_fd::meter);
  const auto ports = loopback_ports(plan->network);
  gateway::Server server(std::move(*plan), ledger);
  for (const auto& port : ports) {
    if (auto socket = gateway::open_loopback_port(port)) {
      std::thread([&, open = std::move(socket)] {
        server.forward(open, port.destination);
      }).detach();
    }
  }
  const Fd listener = receive_descriptor(gateway_fd::runner);
  if (listener) {
    std::thread([&] { server.serve(listener); }).detach();
    obey_runner(server);
  }
  ledger.report_and_exit();
}
