#pragma once

#include <string>

#include "actors/actor.hpp"
#include "messages/actors/dispatcher.hpp"

namespace troupe {

// Decides which queued runs start. It leaves a standing claim with the store, which the store makes
// at the end of each commit that may let a run start. It claims by itself, one round at a time,
// when time passes, the config changes, a checkout ends or another node commits. The worker
// supervisor hears of each claim from the store.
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
