#include "actors/runtime/lanes.hpp"

#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <malloc.h>
#include <spdlog/spdlog.h>

#include "drivers/posix/stopping.hpp"

namespace troupe {

class Lanes::State : public std::enable_shared_from_this<State> {
 public:
  State(Limits limits, Later later) : limits_(limits), later_(std::move(later)) {}

  void post(const std::string& name, Task task) {
    const std::scoped_lock lock(mutex_);
    const auto [lane, is_new] = lanes_.try_emplace(name);
    lane->second.waiting.push_back(std::move(task));
    if (is_new) {
      ready_.push_back(lane);
      wake_.notify_one();
      add_threads();
    }
  }

  // Returns the tasks that it took out of their lanes.
  std::list<Task> cancel(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    std::list<Task> dropped;
    for (auto& [name, lane] : lanes_) {
      if (lane.running_id == id) {
        lane.stop.request_stop();
      }
      for (auto next = lane.waiting.begin(); next != lane.waiting.end();) {
        if (const auto task = next++; task->id == id) {
          dropped.splice(dropped.end(), lane.waiting, task);
        }
      }
    }
    return dropped;
  }

  void close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    wake_.notify_all();
    thread_ended_.wait(lock, [this] { return threads_.empty(); });
    last_ended_ = {};
    ready_.clear();
    lanes_.clear();
  }

 private:
  struct Lane {
    std::list<Task> waiting;
    std::string running_id;
    std::stop_source stop;
  };
  using LaneMap = std::map<std::string, Lane>;
  using Threads = std::list<std::jthread>;

  // The caller holds the mutex, so a new thread finds itself in `threads_`.
  void add_threads() {
    while (!closed_ && threads_.size() < std::min(lanes_.size(), limits_.threads)) {
      const auto self = threads_.emplace(threads_.end());
      try {
        *self = std::jthread([this, self] { serve(self); });
        short_of_threads_ = false;
      } catch (const std::system_error& error) {
        threads_.erase(self);
        retry_later(error);
        return;
      }
    }
  }

  void retry_later(const std::system_error& error) {
    if (!std::exchange(short_of_threads_, true)) {
      spdlog::warn("work has to wait, since no thread can be started: {}", error.what());
    }
    if (std::exchange(retry_is_due_, true)) {
      return;
    }
    later_([weak = weak_from_this()] {
      if (const auto state = weak.lock()) {
        const std::scoped_lock lock(state->mutex_);
        state->retry_is_due_ = false;
        state->add_threads();
      }
    });
  }

  void serve(Threads::iterator self) {
    std::unique_lock lock(mutex_);
    while (wake_.wait_for(lock, limits_.idle_time, [this] { return closed_ || !ready_.empty(); }) &&
           !closed_) {
      const auto lane = ready_.front();
      ready_.pop_front();
      run_next(lane->second, lock);
      if (lane->second.waiting.empty()) {
        lanes_.erase(lane);
      } else {
        ready_.push_back(lane);
      }
    }
    // A thread cannot join itself, so each one that ends joins the one that ended before it.
    const auto previous = std::exchange(last_ended_, std::move(*self));
    threads_.erase(self);
    thread_ended_.notify_all();
    lock.unlock();
  }

  static void run_next(Lane& lane, std::unique_lock<std::mutex>& lock) {
    if (lane.waiting.empty()) {  // The lane's tasks were cancelled while it waited for a thread.
      return;
    }
    auto task = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    lane.running_id = task.id;
    lane.stop = {};
    current_work = lane.stop.get_token();
    lock.unlock();
    const auto began = std::chrono::steady_clock::now();
    task.run();
    task = {};  // A task's captures may take long to destroy, so the lock is not held.
    // A long task may have listed a large tree, and the allocator would keep that memory for good.
    if (std::chrono::steady_clock::now() - began > std::chrono::milliseconds(100)) {
      ::malloc_trim(0);
    }
    lock.lock();
    lane.running_id.clear();
  }

  Limits limits_;
  Later later_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable thread_ended_;
  LaneMap lanes_;                        // Each lane is either on a thread or in `ready_`.
  std::deque<LaneMap::iterator> ready_;  // These lanes wait for a thread.
  Threads threads_;
  std::jthread last_ended_;
  bool closed_ = false;
  bool short_of_threads_ = false;
  bool retry_is_due_ = false;
};

Lanes::Lanes(Limits limits, Later later)
    : state_(std::make_shared<State>(limits, std::move(later))) {}

Lanes::~Lanes() { state_->close(); }

void Lanes::post(const std::string& lane, Task task) { state_->post(lane, std::move(task)); }

void Lanes::cancel(const std::string& id) {
  for (const auto& task : state_->cancel(id)) {
    if (task.dropped) {
      task.dropped();
    }
  }
}

}  // namespace troupe
