#pragma once

#include <string>

#include "actors/actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Holds one type of event against the rules, and stores what comes of it.
class ForgeTrigger final : public Actor<ForgeTriggerActor> {
 public:
  ForgeTrigger(caf::actor_config& config, NodeContext* node, EventType type)
      : Actor(config, node), type_(type) {}

  behavior_type make_behavior() override;

 private:
  using Promise = caf::typed_response_promise<Result<Done>>;

  Promise match_event(MatchEvent request);
  void conclude(const MatchEvent& request, const SubjectHistory& known, Promise promise);
  [[nodiscard]] std::string detail() const;

  EventType type_;
};

}  // namespace troupe
