#include "app/cli/run_waiter.hpp"

#include <csignal>

#include <fmt/core.h>

#include "app/cli/follow_run.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

bool take_signal(const sigset_t& signals) {
  const timespec at_once{};
  return ::sigtimedwait(&signals, nullptr, &at_once) > 0;
}

// Between two polls of a run, this handles Ctrl-C and checks that a node is still there.
class RunWaiter {
 public:
  RunWaiter(const Invocation& call, ApiClient node, std::string id)
      : call_(call), node_(std::move(node)), id_(std::move(id)) {}

  Result<Done> operator()(bool interrupted) {
    if (interrupted && std::exchange(cancelling_, true)) {
      return fail(Fault::unavailable, fmt::format("no longer waiting for run {}", id_));
    }
    if (interrupted) {
      auto node = reach_node(call_);
      const auto cancelled = node ? node->post("/v1/runs/" + id_ + "/cancel") : failure_of(node);
      tell(cancelled ? "cancelling; another Ctrl-C stops waiting" : cancelled.error().message);
    } else if (const auto now = std::chrono::steady_clock::now(); now >= next_check_) {
      next_check_ = now + 1s;
      check_node();
    }
    return Done{};
  }

  [[nodiscard]] bool was_interrupted() const { return cancelling_; }

 private:
  void check_node() {
    const auto status = node_.get("/v1/status");
    if (status) {
      say_once(read_status(*status).census.paused ? "the node is paused; see `troupe resume`" : "");
      return;
    }
    // Only an on-demand node is started again. A service is left to its operator.
    auto node = node_.is_on_demand() ? reach_node(call_) : running_node(call_);
    if (node) {
      node_ = std::move(*node);
    }
    say_once(node ? "" : "the node has stopped; waiting for it to return");
  }

  void say_once(const std::string& text) {
    if (std::exchange(said_, text) != text) {
      tell(text);
    }
  }

  const Invocation& call_;
  ApiClient node_;
  std::string id_;
  bool cancelling_ = false;
  std::string said_;
  std::chrono::steady_clock::time_point next_check_;
};

}  // namespace

Outcome wait_and_report(const Invocation& call, ApiClient node, const std::string& id) {
  const auto interrupts = block_signals({SIGINT});
  RunWaiter waiter(call, std::move(node), id);
  return follow_run(call, id, Until::settled_or_manual,
                    [&] { return waiter(take_signal(interrupts)); });
}

Result<RunRecord> await_run(const Invocation& call, ApiClient node, const std::string& id) {
  const auto interrupts = block_signals({SIGINT});
  RunWaiter waiter(call, std::move(node), id);
  const auto ended = History::open(call).and_then([&](History history) {
    return history.await_settled(
        id, Until::settled, [&](const RunHistory&) { return waiter(take_signal(interrupts)); });
  });
  if (waiter.was_interrupted()) {
    ::raise(SIGINT);
  }
  return ended.map([](const RunHistory& history) { return history.run; });
}

}  // namespace troupe::cli
