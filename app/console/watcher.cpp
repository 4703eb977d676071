#include "app/console/watcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/api/delivery_json.hpp"
#include "app/console/reading/attempt_files.hpp"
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
  Poller(const std::filesystem::path& state, Mailbox& mailbox) : state_(state), mailbox_(mailbox) {}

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
      report(watch, page_of(watch.focus.subject, page_size, older.before).map([&](RunPage page) {
        mailbox_.post(OlderRuns{older, std::move(page)});
      }));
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
    node_ = ApiClient::connect(state_);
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
    return node_->get(path).map([&](const View& view) { mailbox_.post(read(view)); });
  }

  Polled poll_topic(const Watch& watch, const NodeStatus& status) {
    const auto& [topic, subject] = watch.focus;
    if (topic != Topic::actor || subject != traced_.actor) {
      traced_ = {subject};
    }
    switch (topic) {
      case Topic::actors: return poll_actors();
      case Topic::actor: return poll_actors().and_then([this] { return poll_trace(); });
      case Topic::runs: return poll_runs(watch, status);
      case Topic::run:
        return relay("/v1/runs/" + http::url_encoded(subject),
                     [](const View& view) { return with_files(read_run_details(view)); });
      case Topic::triggers: return poll_triggers();
      case Topic::nodes: return relay("/v1/nodes", read_nodes);
      case Topic::none: break;
    }
    return {};
  }

  Polled poll_actors() {
    return relay("/v1/actors", [](const View& view) {
      ActorList list{wall_time()};
      for (auto& actor : read_actors(view)) {
        list.actors.push_back({std::move(actor)});
      }
      return list;
    });
  }

  Polled poll_triggers() {
    return relay("/v1/triggers", read_triggers).and_then([this] {
      return relay(fmt::format("/v1/deliveries?limit={}", page_size), read_deliveries);
    });
  }

  Polled poll_trace() {
    const auto path =
        fmt::format("/v1/actors/{}/trace?after={}", http::url_encoded(traced_.actor), traced_.next);
    return relay(path, [&](const View& view) {
      auto page = read_trace(view);
      traced_.next = page.next;
      return Trace{traced_.actor, std::move(page.entries)};
    });
  }

  Result<RunPage> page_of(const std::string& state, std::size_t limit,
                          const std::string& before = "") {
    const auto path =
        fmt::format("/v1/runs?limit={}{}{}", limit, state.empty() ? "" : "&state=" + state,
                    before.empty() ? "" : "&before=" + before);
    return node_->get(path).map([&](const View& view) {
      return RunPage{with_work(read_runs(view), state_), view.size() < limit};
    });
  }

  Polled poll_runs(const Watch& watch, const NodeStatus& status) {
    const auto& state = watch.focus.subject;
    auto newest = page_of(state, page_size);
    if (!newest) {
      return failure_of(newest);
    }
    LiveRuns live{state, std::move(*newest)};
    if (state.empty() || state == "open") {
      add_open_runs(live, status);
    }
    for (const auto& id : watch.stragglers) {
      if (std::ranges::count(live.others, RunId{id}, &Run::id) == 0) {
        node_->get("/v1/runs/" + id).map([&](const View& run) {
          live.others.push_back(with_work({read_run(run)}, state_).front());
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
          live.newest.runs, [wanted = state](const Run& run) { return run.state == wanted; });
      if (!has_ended(state) && listed < count) {
        const auto limit = state == RunState::running ? max_running : page_size;
        auto open = page_of(std::string(name_of(state)), limit).value_or(RunPage{});
        std::ranges::move(open.runs, std::back_inserter(live.others));
      }
    }
  }

  struct Traced {
    std::string actor;
    std::uint64_t next = 0;
  };

  const std::filesystem::path& state_;
  Mailbox& mailbox_;
  Result<ApiClient> node_ = fail(Fault::unavailable, "");
  Traced traced_;
};

}  // namespace

void Watcher::run() {
  Poller poller(state_, mailbox_);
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
