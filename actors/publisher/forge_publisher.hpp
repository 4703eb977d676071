#pragma once

#include <string>

#include "actors/backlog_actor.hpp"

namespace troupe {

// Tells one forge how its runs stand, and ships their changes. It takes one step at a time, and
// stores each before the next, so a failure never runs an agent again or doubles a comment.
class ForgePublisher final : public BacklogActor<ForgePublisherActor> {
 public:
  ForgePublisher(caf::actor_config& config, NodeContext* node, ForgeKind forge)
      : BacklogActor(config, node), forge_(forge) {}

  behavior_type make_behavior() override;

 private:
  void take_next() override;
  void take_on(const DuePublication& due);
  void step(Publication publication);
  void on_stepped(const NotePublication& note);
  void set_aside(const RunId& root, const Failure& failure);

  ForgeKind forge_;
  std::string trouble_;
};

}  // namespace troupe
