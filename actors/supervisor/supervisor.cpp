#include "actors/supervisor/supervisor.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

namespace troupe {
namespace {

constexpr Duration stop_timeout = std::chrono::seconds(2);

}  // namespace

SupervisorActor::behavior_type Supervisor::make_behavior() {
  set_down_handler([this](const caf::down_msg& down) { on_down(down); });
  set_exit_handler([this](const caf::exit_msg& exit) { shut_down(exit.reason); });
  subscribe_to_reloads();
  add_children();
  return {
      [this](AwaitStarted) { return await_started(); },
      [this](RestartChild request) { restart(request.index); },
      [this](Reconfigured) { add_children(); },
      [this](Wake wake) { kill_last_child(wake); },
      [this](GetStatus) { return status(exit_reason_ ? "stopping" : "", list_children()); },
  };
}

// Children are left only when the supervisor had no chance to stop them.
void Supervisor::on_exit() {
  for (const auto& child : std::exchange(children_, {})) {
    caf::anon_send_exit(child.handle, caf::exit_reason::kill);
  }
  for (auto& promise : std::exchange(awaiting_start_, {})) {
    promise.deliver(Result<Done>(fail(Fault::unavailable, "the node stopped while starting")));
  }
}

void Supervisor::add_children() {
  for (auto& spec : list_(*node_context().config.get())) {
    if (std::ranges::none_of(children_,
                             [&](const Child& old) { return old.spec.name == spec.name; })) {
      children_.push_back({.spec = std::move(spec)});
    }
  }
  start_from(0);
}

// A child has started once it answers. One that crashes instead is dealt with like any other.
void Supervisor::start_from(std::size_t index) {
  if (exit_reason_) {
    return;
  }
  for (; index < children_.size(); ++index) {
    auto& child = children_[index];
    if (!child.has_begun) {
      start(child);
      ask(this, child.handle, GetStatus{},
          [this, index](const auto& /*status*/) { start_from(index + 1); });
      return;
    }
  }
  started_ = true;
  for (auto& promise : std::exchange(awaiting_start_, {})) {
    promise.deliver(Result<Done>());
  }
}

void Supervisor::start(Child& child) {
  child.has_begun = true;
  child.handle =
      node_context().start_actor(child.spec.name, [&] { return child.spec.start(system()); });
  monitor(child.handle);
}

void Supervisor::restart(std::size_t index) {
  if (!exit_reason_) {
    ++children_.at(index).restarts;
    start(children_[index]);
  }
}

caf::typed_response_promise<Result<Done>> Supervisor::await_started() {
  auto promise = make_response_promise<Result<Done>>();
  return started_ ? promise.deliver(Result<Done>()) : awaiting_start_.emplace_back(promise);
}

void Supervisor::on_down(const caf::down_msg& down) {
  const auto child = std::ranges::find_if(
      children_, [&](const Child& candidate) { return candidate.handle == down.source; });
  if (child == children_.end()) {
    return;
  }
  child->handle = nullptr;
  if (exit_reason_) {
    stop_last_child();
    return;
  }
  spdlog::warn("{} is down: {}", child->spec.name, describe(down.reason));
  const auto index = static_cast<std::size_t>(child - children_.begin());
  if (was_killed(down.reason)) {
    restart(index);
  } else if (const auto delay = child->crashes.delay_after_crash(clock().now())) {
    delayed_send(this, *delay, RestartChild{index});
  } else {
    shut_down(caf::make_error(caf::sec::runtime_error,
                              child->spec.name + " keeps crashing: " + describe(down.reason)));
  }
}

void Supervisor::shut_down(caf::error reason) {
  if (!exit_reason_) {
    exit_reason_ = std::move(reason);
    stop_last_child();
  }
}

// The child is asked to end, and is killed if it has not ended after a timeout.
void Supervisor::stop_last_child() {
  if (const auto* child = last_alive()) {
    send_exit(child->handle, caf::exit_reason::user_shutdown);
    wake_after(stop_timeout);
  } else {
    quit(exit_reason_.value_or(caf::error()));
  }
}

void Supervisor::kill_last_child(Wake wake) {
  if (const auto* child = last_alive(); child != nullptr && is_due(wake)) {
    send_exit(child->handle, caf::exit_reason::kill);
  }
}

const Supervisor::Child* Supervisor::last_alive() const {
  const auto child = std::find_if(children_.rbegin(), children_.rend(),
                                  [](const Child& candidate) { return bool(candidate.handle); });
  return child == children_.rend() ? nullptr : &*child;
}

std::vector<ChildInfo> Supervisor::list_children() const {
  std::vector<ChildInfo> list;
  list.reserve(children_.size());
  for (const auto& child : children_) {
    if (child.has_begun) {
      list.push_back({child.spec.name, child.spec.kind, child.restarts, child.handle});
    }
  }
  return list;
}

}  // namespace troupe
