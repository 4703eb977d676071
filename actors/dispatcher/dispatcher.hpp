#pragma once

#include <string>

#include "actors/actor.hpp"

namespace troupe {

// Claims queued runs when they may start. It works in rounds, one at a time, in each of which the
// store shows its rule the head of the queue. The worker supervisor hears of each claim from the
// store.
class Dispatcher final : public Actor<DispatcherActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void on_committed(const Committed& committed);
  void on_wake(Wake wake);
  void dispatch();
  void end_round(const Claimed& claimed, const Config& config, Instant now);
  void fail_round(const Failure& failure);

  bool in_round_ = false;
  bool outdated_ = false;  // Something changed during the round.
  std::string detail_;
};

}  // namespace troupe
