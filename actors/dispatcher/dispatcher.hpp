#pragma once

#include <string>

#include "actors/actor.hpp"

namespace troupe {

// Claims queued runs when they may start. It works in rounds, one at a time: read the head of the
// queue, choose, claim. The worker supervisor hears of each claim from the store.
class Dispatcher final : public Actor<DispatcherActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void on_committed(const Committed& committed);
  void on_wake(Wake wake);
  void dispatch();
  void choose(const QueueView& queue, const Config& config, Instant now);
  void end_round();
  void fail_round(const Failure& failure);

  bool in_round_ = false;
  bool outdated_ = false;  // Something changed during the round.
  std::string detail_;
};

}  // namespace troupe
