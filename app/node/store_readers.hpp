#pragma once

#include <functional>
#include <utility>

#include "actors/actor.hpp"
#include "actors/store/transactions.hpp"
#include "app/node/request_threads.hpp"
#include "drivers/store/store.hpp"

namespace troupe {

// Answers the API's reads on read-only connections, so that they never wait for the store actor.
// Each read begins a transaction of its own, and so sees every write that was acknowledged before.
class StoreReaders {
 public:
  StoreReaders(caf::actor_system& system, const NodeContext& node);

  // Calls `then` once, on any thread.
  template <class Request>
  void read(Request request, OnReply<Request> then, Duration deadline = request_deadline) {
    const auto work = [this, request = std::move(request), then]() -> RequestThreads::Reply {
      Result<typename Request::Reply> reply;
      const auto used = with_store([&](Store& store) {
        reply = store.execute(request, node_.now());
        return reply ? Result<Done>() : failure_of(reply);
      });
      if (!used) {
        reply = failure_of(used);
      }
      return [then, result = std::move(reply)]() mutable { then(std::move(result)); };
    };
    threads_.post(
        {work, [then](const Failure& failure) { then(tl::unexpected(failure)); }, deadline});
  }

  void stop() { threads_.stop(); }

 private:
  // Calls `use` with this thread's connection, and once more with a new one if that was lost.
  [[nodiscard]] Result<Done> with_store(const std::function<Result<Done>(Store&)>& use) const;

  const NodeContext& node_;
  RequestThreads threads_;
};

}  // namespace troupe
