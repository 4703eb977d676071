#pragma once

#include <functional>
#include <future>
#include <utility>

#include <caf/event_based_actor.hpp>

#include "actors/actor.hpp"

namespace troupe {

// Sends one request from outside the actor system, and ends when it has the answer.
class RequestActor final : public caf::event_based_actor {
 public:
  RequestActor(caf::actor_config& config, std::function<void(RequestActor&)> send)
      : caf::event_based_actor(config), send_(std::move(send)) {}

  caf::behavior make_behavior() override {
    send_(*this);
    return {[this](Wake) { send_(*this); }};
  }

  // A request is repeated for a short while, in case its receiver is being restarted.
  bool sends_again_after(const Failure& failure) {
    if (failure.fault != Fault::unavailable || clock().now() > give_up_at_) {
      return false;
    }
    delayed_send(this, delay_after(failure), Wake{});
    return true;
  }

 private:
  std::function<void(RequestActor&)> send_;
  caf::actor_clock::time_point give_up_at_ = clock().now() + std::chrono::seconds(3);
};

// Asks whichever actor is in `receiver`. `then` is called once, on a scheduler thread.
template <class Handle, class Request>
void call(caf::actor_system& system, const Slot<Handle>& receiver, Request request,
          OnReply<Request> then, Duration deadline = request_deadline) {
  system.spawn<RequestActor>(
      std::function<void(RequestActor&)>([&receiver, request = std::move(request),
                                          then = std::move(then), deadline](RequestActor& sender) {
        ask(
            &sender, receiver.get(), request,
            [&](Result<typename Request::Reply> reply) {
              if (reply || !sender.sends_again_after(reply.error())) {
                then(std::move(reply));
                sender.quit();
              }
            },
            deadline);
      }));
}

// Blocks, so no actor may use it.
template <class Handle, class Request>
Result<typename Request::Reply> call_and_wait(caf::actor_system& system,
                                              const Slot<Handle>& receiver, Request request) {
  const auto answer = std::make_shared<std::promise<Result<typename Request::Reply>>>();
  call(system, receiver, request, [answer](auto reply) { answer->set_value(std::move(reply)); });
  return answer->get_future().get();
}

}  // namespace troupe
