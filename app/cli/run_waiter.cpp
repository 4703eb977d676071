#include "app/cli/run_waiter.hpp"

#include <csignal>

#include <fmt/format.h>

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
  RunWaiter(const Invocation& call, ApiClient node, std::vector<std::string> ids)
      : call_(call), node_(std::move(node)), ids_(std::move(ids)) {}

  Result<Done> operator()(bool interrupted) {
    if (interrupted && std::exchange(cancelling_, true)) {
      return fail(Fault::unavailable,
                  fmt::format("no longer waiting for run {}", fmt::join(ids_, ", ")));
    }
    if (interrupted) {
      cancel_runs();
    } else if (const auto now = std::chrono::steady_clock::now(); now >= next_check_) {
      next_check_ = now + 1s;
      check_node();
    }
    return Done{};
  }

  [[nodiscard]] bool was_interrupted() const { return cancelling_; }

 private:
  // Among several runs, those that have ended refuse to be cancelled, which is no failure.
  void cancel_runs() {
    auto node = reach_node(call_);
    Result<Done> cancelled = fail(Fault::conflict, "");
    for (const auto& id : ids_) {
      const auto answer = node ? node->post("/v1/runs/" + id + "/cancel") : failure_of(node);
      cancelled = cancelled || answer ? Result<Done>() : failure_of(answer);
    }
    tell(cancelled ? "cancelling; another Ctrl-C stops waiting" : cancelled.error().message);
  }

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
  std::vector<std::string> ids_;
  bool cancelling_ = false;
  std::string said_;
  std::chrono::steady_clock::time_point next_check_;
};

}  // namespace

Outcome wait_and_report(const Invocation& call, ApiClient node, const std::string& id) {
  const auto interrupts = block_signals({SIGINT});
  RunWaiter waiter(call, std::move(node), {id});
  return follow_run(call, id, Until::settled_or_manual,
                    [&] { return waiter(take_signal(interrupts)); });
}

Outcome wait_and_report_all(const Invocation& call, ApiClient node,
                            const std::vector<std::string>& ids) {
  const auto interrupts = block_signals({SIGINT});
  RunWaiter waiter(call, std::move(node), ids);
  return follow_runs(call, ids, [&] { return waiter(take_signal(interrupts)); });
}

Result<RunRecord> await_run(const Invocation& call, ApiClient node, const std::string& id) {
  const auto interrupts = block_signals({SIGINT});
  RunWaiter waiter(call, std::move(node), {id});
  const auto ended = Records::open(call).and_then([&](const auto& records) {
    return records->await_settled(
        id, Until::settled, [&](const RunHistory&) { return waiter(take_signal(interrupts)); });
  });
  if (waiter.was_interrupted()) {
    ::raise(SIGINT);
  }
  return ended.map([](const RunHistory& history) { return history.run; });
}

}  // namespace troupe::cli
