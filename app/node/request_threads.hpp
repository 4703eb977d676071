#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <caf/fwd.hpp>

#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe {

class Lanes;

// Does the blocking part of HTTP requests, so that a server's own thread never waits. Threads start
// on demand, and end after a minute without work.
class RequestThreads {
 public:
  using Reply = std::function<void()>;

  // Either the reply that `work` returns is called, or `refuse`, but never both.
  struct Task {
    std::function<Reply()> work;
    std::function<void(const Failure&)> refuse;  // For a full queue, the deadline, or a bug.
    Duration deadline{};
    std::string lane;  // Tasks that name the same lane run in order. Empty for no order.
  };

  // By default more tasks may wait than a server has connections, each with one request at a time.
  RequestThreads(caf::actor_system& system, std::size_t threads, std::size_t max_unfinished = 1024);
  RequestThreads(const RequestThreads&) = delete;
  RequestThreads& operator=(const RequestThreads&) = delete;
  ~RequestThreads();

  void post(Task task);

  // Waits for the tasks that have begun, drops those that wait, and refuses any later one.
  void stop();

 private:
  class Pending;

  caf::actor_system& system_;
  std::size_t max_unfinished_;
  std::atomic<std::size_t> unfinished_ = 0;
  std::mutex mutex_;
  std::uint64_t posted_ = 0;
  std::unique_ptr<Lanes> lanes_;  // Null once it has stopped.
};

}  // namespace troupe
