#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <caf/typed_event_based_actor.hpp>

#include "actors/node_context.hpp"

namespace troupe {

constexpr Duration request_deadline = std::chrono::seconds(30);

// A stored item that causes this many crashes is set aside.
constexpr int max_crashes = 3;

// Returns how long an actor waits before it repeats a request that failed.
Duration delay_after(const Failure& failure);

Failure unanswered(const caf::error& error);

// These turn an exception into an actor's exit reason, and any exit reason into text.
caf::error crash_reason(const std::exception_ptr& exception);
std::string describe(const caf::error& exit_reason);

// Returns the exit reason of `troupe actors kill`. Unlike CAF's own, this one lets a supervisor see
// its children end first, so that none of them runs beside its successor.
caf::error kill_order();

// An operator's kill does not count against any limit on crashes.
bool was_killed(const caf::error& exit_reason);

template <class Request>
using OnReply = std::function<void(Result<typename Request::Reply>)>;

// Sends a request. A deadline that passes and a receiver that is gone arrive as failures too.
template <class Self, class Handle, class Request>
void ask(Self* self, const Handle& receiver, Request request, OnReply<Request> then,
         Duration deadline = request_deadline) {
  self->request(receiver, deadline, std::move(request))
      .then([then](Result<typename Request::Reply>& reply) { then(std::move(reply)); },
            [then](const caf::error& error) { then(tl::unexpected(unanswered(error))); });
}

// The base class of Troupe's actors. It gives them the node's context, tracing, a status and a
// timer.
template <class Handle>
class Actor : public Handle::base {
 public:
  Actor(caf::actor_config& config, NodeContext* node)
      : Handle::base(config), node_(*node), started_at_(this->clock().now()) {
    this->set_exception_handler(
        [](const std::exception_ptr& exception) { return crash_reason(exception); });
  }

  caf::invoke_message_result consume(caf::mailbox_element& message) override {
    ++handled_;
    if (node_.tracer.is_on()) {
      node_.tracer.note(this->id(), message);
    }
    return Handle::base::consume(message);
  }

 protected:
  [[nodiscard]] NodeContext& node_context() const { return node_; }

  // An actor calls those of these four that it needs at the top of `make_behavior`. It must
  // subscribe before it first reads the store or the config, so that it misses no later change.
  void register_self(const std::string& name = {}) { node_.registry.add(Handle(this), name); }
  void subscribe_to(std::vector<EventKind> kinds) {
    node_.registry.subscribe(Handle(this), std::move(kinds));
  }
  void subscribe_to_every_commit() { node_.registry.subscribe(Handle(this), std::nullopt); }
  void subscribe_to_reloads() { node_.registry.subscribe_to_reloads(Handle(this)); }

  Result<ActorStatus> status(std::string detail, std::vector<ChildInfo> children = {}) {
    return ActorStatus{.mailbox = this->mailbox().size(),
                       .handled = handled_,
                       .uptime = std::chrono::floor<Duration>(this->clock().now() - started_at_),
                       .detail = std::move(detail),
                       .children = std::move(children)};
  }

  template <class Request>
  void ask_store(Request request, OnReply<Request> then) {
    ask(this, node_.store.get(), std::move(request), std::move(then));
  }

  // An actor has one timer, and setting it again outdates the Wake that is on its way.
  void wake_after(Duration delay) { this->delayed_send(this, delay, Wake{++timer_}); }
  [[nodiscard]] bool is_due(Wake wake) const { return wake.timer == timer_; }

 private:
  NodeContext& node_;
  caf::actor_clock::time_point started_at_;
  std::uint64_t handled_ = 0;
  std::uint64_t timer_ = 0;
};

}  // namespace troupe
