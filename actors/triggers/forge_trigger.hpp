#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "actors/actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Matches one type of event against the rules, and stores the decision.
class ForgeTrigger final : public Actor<ForgeTriggerActor> {
 public:
  ForgeTrigger(caf::actor_config& config, NodeContext* node, EventType type)
      : Actor(config, node), type_(type) {}

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  using Answer = Result<MatchEvent::Reply>;

  // An event on its way to a decision. There is one for each forge whose intake waits.
  struct Match {
    caf::typed_response_promise<Answer> promise;
    std::shared_ptr<const Config> config;
    Delivery delivery;
    std::string lane;
  };

  caf::typed_response_promise<Answer> begin(MatchEvent request);
  void on_completed(EventCompleted completed);
  void set_aside(const MatchCrashed& crash);
  // Tells whether the event is a webhook from a repository that a downtime must not go unnoticed
  // in.
  static bool is_watched(const Match& match, const ForgeEvent& event);
  void store_decision(std::uint64_t id, ForgeResult<DecideDelivery> decision);
  void answer(std::uint64_t id, Answer reply);

  // Calls the forge in its lane, and sends the result back to this actor as a `Message`.
  template <class Message, class Call>
  void ask_forge(std::uint64_t id, Call call);

  [[nodiscard]] std::string detail() const;

  EventType type_;
  std::map<std::uint64_t, Match> matches_;
  std::uint64_t next_id_ = 0;
};

}  // namespace troupe
