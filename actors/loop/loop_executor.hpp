#pragma once

#include "actors/follow_up_actor.hpp"
#include "messages/actors/follow_ups.hpp"

namespace troupe {

// Takes a family's declared changes through their chain of reviews, one stored step at a time.
class LoopExecutor final : public FollowUpActor<LoopExecutorActor> {
 public:
  LoopExecutor(caf::actor_config& config, NodeContext* node)
      : FollowUpActor(config, node, FollowUp::loop) {}

  behavior_type make_behavior() override;

 private:
  void work_on(const ParentRun& root) override;
  void on_read(const ReportRead& read);
};

}  // namespace troupe
