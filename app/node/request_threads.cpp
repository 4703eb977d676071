#include "app/node/request_threads.hpp"

#include <exception>
#include <utility>

#include <caf/actor_system.hpp>
#include <caf/after.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>
#include <spdlog/spdlog.h>

#include "actors/runtime/lanes.hpp"

namespace troupe {
namespace {

constexpr Duration thread_idle_time = std::chrono::minutes(1);
constexpr Duration thread_retry_delay = std::chrono::milliseconds(100);

// Calls `action` after the delay, unless the returned actor is told to exit before that.
caf::actor start_timer(caf::actor_system& system, Duration delay, std::function<void()> action) {
  return system.spawn([delay, action = std::move(action)](caf::event_based_actor* self) {
    return caf::behavior{caf::after(delay) >> [self, action] {
      action();
      self->quit();
    }};
  });
}

}  // namespace

// A task from its posting to its end. Whoever claims it first, its thread or its timer, answers.
class RequestThreads::Pending {
 public:
  Pending(Task task, std::atomic<std::size_t>& unfinished)
      : task_(std::move(task)), unfinished_(unfinished) {
    ++unfinished_;
  }
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  ~Pending() {
    caf::anon_send_exit(timer, caf::exit_reason::user_shutdown);
    --unfinished_;
  }

  void run() noexcept try {
    if (const auto reply = claimed_ ? Reply() : task_.work(); reply && !claimed_.exchange(true)) {
      answer(reply);
    }
  } catch (const std::exception& bug) {
    refuse({Fault::internal, bug.what()});
  }

  void refuse(const Failure& failure) {
    if (!claimed_.exchange(true)) {
      answer([&] { task_.refuse(failure); });
    }
  }

  caf::actor timer;

 private:
  static void answer(const Reply& reply) try { reply(); } catch (const std::exception& bug) {
    spdlog::error("a request could not be answered: {}", bug.what());
  }

  Task task_;
  std::atomic<std::size_t>& unfinished_;
  std::atomic<bool> claimed_ = false;
};

RequestThreads::RequestThreads(caf::actor_system& system, std::size_t threads,
                               std::size_t max_unfinished)
    : system_(system),
      max_unfinished_(max_unfinished),
      lanes_(std::make_unique<Lanes>(Lanes::Limits{threads, thread_idle_time},
                                     [&system](std::function<void()> again) {
                                       start_timer(system, thread_retry_delay, std::move(again));
                                     })) {}

RequestThreads::~RequestThreads() = default;

void RequestThreads::post(Task task) {
  const auto deadline = task.deadline;
  const auto lane = task.lane;
  const auto pending = std::make_shared<Pending>(std::move(task), unfinished_);
  std::unique_lock lock(mutex_);
  if (!lanes_ || unfinished_ > max_unfinished_) {
    lock.unlock();
    pending->refuse({Fault::unavailable, "the node is too busy or is stopping; ask again"});
    return;
  }
  pending->timer = start_timer(system_, deadline, [weak = std::weak_ptr(pending)] {
    if (const auto late = weak.lock()) {
      late->refuse({Fault::unavailable, "the node could not answer in time"});
    }
  });
  lanes_->post(lane.empty() ? '#' + std::to_string(++posted_) : lane,
               {.run = [pending] { pending->run(); }});
}

void RequestThreads::stop() {
  std::unique_lock lock(mutex_);
  const auto closing = std::move(lanes_);
  lock.unlock();  // A task that is still running may post another.
}

}  // namespace troupe
