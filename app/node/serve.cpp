#include "app/node/serve.hpp"

#include <csignal>
#include <thread>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "app/api/client.hpp"
#include "app/api/routes.hpp"
#include "app/node/node.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/store/store.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto lock_patience = 15s;
constexpr auto idle_patience = 1s;

// Blocked before any thread starts, so that only `next_signal` sees them.
sigset_t block_signals() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, supervisor_down_signal}) {
    sigaddset(&signals, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int next_signal(const sigset_t& signals, NodeMode mode) {
  const timespec idle_check{.tv_nsec = std::chrono::nanoseconds(200ms).count()};
  return ::sigtimedwait(&signals, nullptr, mode == NodeMode::on_demand ? &idle_check : nullptr);
}

// The lock's holder may be a node that is just starting or ending, or one that will give way.
Result<Fd> take_over(const std::filesystem::path& state, NodeMode mode) {
  for (const auto deadline = Clock::now() + lock_patience; Clock::now() < deadline;) {
    auto lock = try_lock_state(state);
    if (!lock) {
      return failure_of(lock);
    }
    if (auto& held = *lock) {
      return std::move(*held);
    }
    if (auto other = ApiClient::connect(state)) {
      if (mode == NodeMode::on_demand || !other->is_on_demand()) {
        return fail(Fault::conflict, fmt::format("another node (pid {}) is already running on {}",
                                                 other->pid(), state.string()));
      }
      static_cast<void>(other->post("/v1/yield"));
    }
    std::this_thread::sleep_for(20ms);
  }
  return fail(Fault::conflict, "another node holds " + state.string() + " and does not answer");
}

Result<Done> run_until_stopped(Node& node, const sigset_t& signals) {
  if (auto started = node.start_actors(); !started) {
    return started;
  }
  std::atomic<Clock::time_point> last_request = Clock::now();
  const auto state = node.context().config.get()->state;
  const auto server = http::Server::listen(
      socket_in(state), {.handle =
                             [&](const http::Request& request, http::Respond respond) {
                               if (request.method != "GET") {  // Watching keeps no node alive.
                                 last_request = Clock::now();
                               }
                               route(node, request, std::move(respond));
                             },
                         .reject = reject_request});
  if (!server) {
    return failure_of(server);
  }
  spdlog::info("node {} is ready, with its state in {}", node.context().name, state.string());

  Result<Done> outcome;
  for (bool stopping = false; !stopping && outcome;) {
    const int signal = next_signal(signals, node.mode());
    if (signal == SIGHUP) {
      static_cast<void>(node.reload());
    } else if (signal == supervisor_down_signal) {
      outcome = node.recover();
    } else {
      stopping = signal == SIGTERM || signal == SIGINT ||
                 (node.mode() == NodeMode::on_demand && node.is_idle() &&
                  Clock::now() - last_request.load() > idle_patience &&
                  (*server)->open_connections() == 0);
    }
  }
  spdlog::info("stopping; workers go on, and the next node adopts them");
  (*server)->stop();
  node.stop();
  return outcome;
}

}  // namespace

Result<Done> serve(const Project& project, Config config, NodeMode mode) {
  const auto signals = block_signals();
  spdlog::set_default_logger(spdlog::stderr_logger_mt("node"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l %v");

  const auto host = check_runnable(config)
                        .and_then([&](Done) { return prepare_state_folder(config.state); })
                        .and_then([](Done) { return this_host(); });
  if (!host) {
    return failure_of(host);
  }
  const auto lock = take_over(config.state, mode);
  if (!lock) {
    return failure_of(lock);
  }
  // Migrates, and makes a store that cannot be used stop the node rather than an actor.
  const auto store = Store::open(config.state, sql::Access::read_write);
  if (!store) {
    return failure_of(store);
  }
  for (const auto& notice : notices(config)) {
    spdlog::warn("{}", notice);
  }
  Node node(project, std::move(config), *host, mode);
  return run_until_stopped(node, signals);
}

}  // namespace troupe
