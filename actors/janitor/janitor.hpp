#pragma once

#include <cstddef>
#include <vector>

#include "actors/actor.hpp"
#include "messages/actors/janitor.hpp"

namespace troupe {

// Deletes runs, and their folders, once they have been over for longer than `retention`. Each
// sweep also has the runtime remove unused caches.
class Janitor final : public Actor<JanitorActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void begin_sweep();
  void prune(std::vector<AttemptId> removed);
  void on_removed(std::vector<AttemptId> removed);
  void rest();

  bool sweeping_ = false;
};

}  // namespace troupe
