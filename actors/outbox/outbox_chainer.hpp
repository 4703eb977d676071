#pragma once

#include "actors/follow_up_actor.hpp"
#include "messages/actors/follow_ups.hpp"

namespace troupe {

// Turns a completed run's requests into child runs, and takes note of what it declared.
class OutboxChainer final : public FollowUpActor<OutboxChainerActor> {
 public:
  OutboxChainer(caf::actor_config& config, NodeContext* node)
      : FollowUpActor(config, node, FollowUp::outbox) {}

  behavior_type make_behavior() override;

 private:
  void work_on(const ParentRun& parent) override;
  void on_read(const OutboxRead& read);
};

}  // namespace troupe
