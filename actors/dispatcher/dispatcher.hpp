#pragma once

#include <string>

#include "actors/actor.hpp"
#include "messages/actors/dispatcher.hpp"

namespace troupe {

// Claims queued runs when they may start. The store adds a claim to each of its own commits that
// may allow one, which leaves time, a new config, the end of a checkout and other nodes to this
// actor. It asks in rounds, one at a time. The worker supervisor hears of each claim from the
// store.
class Dispatcher final : public Actor<DispatcherActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void on_committed(const Committed& committed);
  void on_wake(Wake wake);
  void dispatch();
  void end_round(const Claimed& claimed);
  void fail_round(const Failure& failure);
  void note(const Claimed& claimed);

  bool in_round_ = false;
  bool outdated_ = false;  // Something changed during the round.
  bool awaits_checkout_ = false;
  std::string detail_;
};

}  // namespace troupe
