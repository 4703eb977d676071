#pragma once

#include <map>
#include <set>
#include <string>

#include "actors/backlog_actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Tells one forge how its runs stand, and ships their changes. It takes one step at a time for
// each repository, and stores each before the next, so a failure never runs an agent again or
// doubles a comment.
class ForgePublisher final : public BacklogActor<ForgePublisherActor> {
 public:
  ForgePublisher(caf::actor_config& config, NodeContext* node, ForgeName forge)
      : BacklogActor(config, node), forge_(std::move(forge)) {}

  behavior_type make_behavior() override;

 private:
  void take_next() override;
  void take_on(const DuePublication& due);
  void step(const std::string& repository, Publication publication);
  void on_stepped(const Stepped& stepped);
  void log_trouble(const Stepped& stepped);
  void remove_checkout(const Stepped& stepped);

  ForgeName forge_;
  std::set<std::string> stepping_;  // Repositories with a step that is not yet stored.
  LeaseWatch::Term term_{};  // The latest publication was this node's in this term of its lease.
  std::map<std::string, std::string> troubles_;  // Why each repository's last step failed.
  Instant quiet_until_;                          // No step begins soon after the store has failed.
};

}  // namespace troupe
