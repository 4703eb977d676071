#include "app/node/serve.hpp"

#include <csignal>
#include <thread>

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "app/api/client.hpp"
#include "app/node/control/routes.hpp"
#include "app/node/listener/listener.hpp"
#include "app/node/node.hpp"
#include "app/node/state_folder.hpp"
#include "app/node/warnings.hpp"
#include "drivers/log.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto lock_timeout = 15s;
constexpr auto idle_timeout = 1s;
constexpr unsigned start_or_stop_seconds = 30;

// Ends the process if starting or stopping hangs, as it does when no thread can be made.
void give_up(int /*signal*/) {
  const bool json = log_format() == LogFormat::json;
  write_all(STDERR_FILENO, json ? R"({"level":"error","message":")" : "troupe: ");
  write_all(STDERR_FILENO, "the node could not start or stop in time; check `ulimit -u`");
  write_all(STDERR_FILENO, json ? "\"}\n" : "\n");
  ::_exit(1);
}

void prepare_process() {
  static_cast<void>(std::signal(SIGALRM, give_up));
  // If SIGCHLD were ignored, exit statuses would be lost.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // The allocator would otherwise raise this limit by itself, up to 64 MiB for each thread.
  ::mallopt(M_TRIM_THRESHOLD, 1 << 20);  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  // Each running attempt takes two descriptors.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 32'768));
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

int next_signal(const sigset_t& signals, NodeMode mode) {
  const timespec idle_check{.tv_nsec = std::chrono::nanoseconds(200ms).count()};
  return ::sigtimedwait(&signals, nullptr, mode == NodeMode::on_demand ? &idle_check : nullptr);
}

// Waits for the state folder's lock. Its holder may be a node that is starting or ending, or an
// on-demand node that will yield.
Result<Fd> take_over(const std::filesystem::path& state, NodeMode mode) {
  for (const auto deadline = Clock::now() + lock_timeout; Clock::now() < deadline;) {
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
                                                 other->info().pid, state.string()));
      }
      static_cast<void>(other->post("/v1/yield"));
    }
    std::this_thread::sleep_for(20ms);
  }
  return fail(Fault::conflict, "another node holds " + state.string() + " and does not answer");
}

Result<Done> run_until_stopped(Node& node, http::Server* listener, const sigset_t& signals) {
  if (auto started = node.start_actors(); !started) {
    return started;
  }
  std::atomic<Clock::time_point> last_request = Clock::now();
  const auto state = node.context().config.get()->state;
  const auto server = http::Server::listen(
      socket_in(state), {.admit = admit_request,
                         .handle =
                             [&](http::Request request, http::Respond respond) {
                               if (request.method != "GET") {
                                 // Reads do not keep an on-demand node running.
                                 last_request = Clock::now();
                               }
                               route_for_owner(node, std::move(request), std::move(respond));
                             },
                         .reject = reject_request});
  if (!server) {
    return failure_of(server);
  }
  ::alarm(0);
  spdlog::info("node {} is ready, with its state in {}", node.context().name, state.string());

  Result<Done> outcome;
  for (bool stopping = false; !stopping && outcome;) {
    const int signal = next_signal(signals, node.mode());
    if (signal == SIGHUP) {
      static_cast<void>(node.reload());
    } else if (signal == supervisor_down_signal) {
      outcome = node.recover();
    } else {
      stopping =
          signal == SIGTERM || signal == SIGINT ||
          (node.mode() == NodeMode::on_demand && node.is_idle() &&
           Clock::now() - last_request.load() > idle_timeout && (*server)->open_connections() == 0);
    }
  }
  spdlog::info("stopping; workers go on, and the next node adopts them");
  ::alarm(start_or_stop_seconds);
  if (listener != nullptr) {
    listener->stop();
  }
  (*server)->stop();
  node.stop();
  return outcome;
}

}  // namespace

Result<Done> serve(const Project& project, Config config, NodeMode mode) {
  prepare_process();
  const auto signals = block_signals({SIGTERM, SIGINT, SIGHUP, supervisor_down_signal});

  const auto host = prepare_state_folder(config.state).and_then([](Done) { return this_host(); });
  if (!host) {
    return failure_of(host);
  }
  const auto lock = take_over(config.state, mode);
  if (!lock) {
    return failure_of(lock);
  }
  auto node_identity = prepare_store(config, *host);
  if (!node_identity) {
    return failure_of(node_identity);
  }
  for (const auto& warning : node_warnings(config)) {
    spdlog::warn("{}", warning);
  }
  ::alarm(start_or_stop_seconds);
  Node node(project, std::move(config), *host, mode, std::move(*node_identity));
  // The ports open before the actors start, so that a node whose port is taken starts no work.
  const auto listener = node.connect_to_peers().and_then([&](Done) { return open_listener(node); });
  if (!listener) {
    return failure_of(listener);
  }
  auto outcome = run_until_stopped(node, listener->get(), signals);
  node.stop();  // No actor may answer a listener that is gone.
  return outcome;
}

}  // namespace troupe
