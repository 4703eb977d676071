#include "app/console/watcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/api/delivery_json.hpp"
#include "app/console/cluster_actors.hpp"
#include "app/console/run_reading.hpp"
#include "drivers/http/query.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"

namespace troupe::console {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t page_size = 200;
constexpr std::size_t max_running = 1000;
constexpr Clock::duration interval = 500ms;
constexpr Clock::duration longest_interval = 3s;

// Polls the node over one connection, and posts the answers.
class Poller {
 public:
  Poller(const NodeAddress& address, Mailbox& mailbox) : address_(address), mailbox_(mailbox) {}

  void poll(const Watch& watch) {
    if (const auto status = reach()) {
      mailbox_.post(*status);
      report(watch, poll_topic(watch, *status));
    } else {
      mailbox_.post(NodeDown{status.error().message});
    }
  }

  void turn_page(const Watch& watch, const Older& older) {
    if (node_) {
      report(watch,
             page_of(watch.focus.subject, watch.focus.search, page_size, older.before)
                 .map([&](RunPage page) { mailbox_.post(OlderRuns{older, std::move(page)}); }));
    }
  }

 private:
  using Polled = tl::expected<void, Failure>;

  Result<NodeStatus> reach() {
    if (node_) {
      if (const auto status = node_->get("/v1/status")) {
        return read_status(*status);
      }
    }
    node_ = ApiClient::connect(address_);
    traced_ = {};
    return node_.and_then([](ApiClient& node) { return node.get("/v1/status"); }).map(read_status);
  }

  void report(const Watch& watch, const Polled& polled) {
    if (!polled) {
      mailbox_.post(PollError{watch.focus, polled.error().message});
    }
  }

  template <class Read>
  Polled relay(const std::string& path, Read read) {
    return post(node_->get(path).map(read));
  }

  template <class T>
  Polled post(Result<T> answer) {
    return std::move(answer).map([&](T update) { mailbox_.post(std::move(update)); });
  }

  Polled poll_topic(const Watch& watch, const NodeStatus& status) {
    const auto& [topic, subject, search] = watch.focus;
    if (topic != Topic::actor || subject != traced_.actor) {
      traced_ = {subject};
    }
    if (final_diff_ && (topic != Topic::diff || subject != final_diff_->run)) {
      final_diff_.reset();
    }
    switch (topic) {
      case Topic::actors: return poll_actors();
      case Topic::actor: return poll_actors().and_then([this] { return poll_trace(); });
      case Topic::runs: return poll_runs(watch, status);
      case Topic::run: return post(open_run(*node_, subject));
      case Topic::diff: return poll_diff(subject);
      case Topic::inbox: return relay("/v1/inbox", read_inbox);
      case Topic::triggers: return poll_triggers();
      case Topic::nodes: return relay("/v1/nodes", read_nodes);
      case Topic::none: break;
    }
    return {};
  }

  Polled poll_actors() { return post(actors_.list(*node_)); }

  Polled poll_diff(const std::string& run) {
    auto diff = final_diff_ ? *final_diff_ : open_diff(*node_, run);
    if (diff && diff->is_final) {
      final_diff_ = *diff;
    }
    return post(std::move(diff));
  }

  Polled poll_triggers() {
    return relay("/v1/triggers", read_triggers).and_then([this] {
      return relay(fmt::format("/v1/deliveries?limit={}", page_size), read_deliveries);
    });
  }

  Polled poll_trace() {
    const auto path = actor_target(traced_.actor, fmt::format("trace?after={}", traced_.next));
    return relay(path, [&](const View& view) {
      auto page = read_trace(view);
      traced_.next = page.next;
      return Trace{traced_.actor, std::move(page.entries)};
    });
  }

  Result<RunPage> page_of(const std::string& state, const std::string& search, std::size_t limit,
                          const std::string& before = "") {
    const auto path = with_query("/v1/runs", {{"limit", std::to_string(limit)},
                                              {"state", state},
                                              {"search", search},
                                              {"before", before}});
    return node_->get(path).map(
        [&](const View& view) { return RunPage{read_runs(view), view.size() < limit}; });
  }

  Polled poll_runs(const Watch& watch, const NodeStatus& status) {
    const auto& state = watch.focus.subject;
    auto newest = page_of(state, watch.focus.search, page_size);
    if (!newest) {
      return failure_of(newest);
    }
    LiveRuns live{state, std::move(*newest), {}, watch.focus.search};
    if (!live.newest.last && (state.empty() || state == "open")) {
      add_open_runs(live, status);
    }
    for (const auto& id : watch.stragglers) {
      if (std::ranges::count(live.others, RunId{id}, &RunRecord::id) == 0) {
        node_->get("/v1/runs/" + id).map([&](const View& run) {
          live.others.push_back(read_run(run));
        });
      }
    }
    mailbox_.post(std::move(live));
    return {};
  }

  // Adds the open runs that newer ones have pushed out of the first page.
  void add_open_runs(LiveRuns& live, const NodeStatus& status) {
    for (const auto& [state, count] : status.census.runs) {
      const auto listed = std::ranges::count_if(
          live.newest.runs, [wanted = state](const RunRecord& run) { return run.state == wanted; });
      if (!has_ended(state) && listed < count) {
        const auto limit = state == RunState::running ? max_running : page_size;
        auto open = page_of(std::string(name_of(state)), live.search, limit).value_or(RunPage{});
        std::ranges::move(open.runs, std::back_inserter(live.others));
      }
    }
  }

  struct Traced {
    std::string actor;
    std::uint64_t next = 0;
  };

  const NodeAddress& address_;
  Mailbox& mailbox_;
  Result<ApiClient> node_ = fail(Fault::unavailable, "");
  Traced traced_;
  ClusterActors actors_;
  std::optional<RunDiff> final_diff_;  // This is not read again while it is on screen.
};

}  // namespace

void Watcher::run() {
  Poller poller(address_, mailbox_);
  std::optional<Older> served;
  for (auto due = Clock::now();;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, due,
                        [&] { return urgent_ || (watch_.older && watch_.older != served); });
    const bool is_due = std::exchange(urgent_, false) || Clock::now() >= due;
    const auto watch = watch_;
    lock.unlock();

    if (is_due) {
      const auto began = Clock::now();
      if (!mailbox_.is_full()) {
        poller.poll(watch);
      }
      // A node that is slow to answer is asked less often.
      due = Clock::now() + std::clamp(4 * (Clock::now() - began), interval, longest_interval);
    }
    served = watch.older;
    if (served && !mailbox_.is_full()) {
      poller.turn_page(watch, *served);
    }
  }
}

void Watcher::follow(Watch watch) {
  const std::scoped_lock lock(mutex_);
  urgent_ = urgent_ || watch.focus != watch_.focus;
  watch_ = std::move(watch);
  changed_.notify_one();
}

void Watcher::poll_now() {
  const std::scoped_lock lock(mutex_);
  urgent_ = true;
  changed_.notify_one();
}

}  // namespace troupe::console
