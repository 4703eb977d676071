#pragma once

#include <string>

#include "actors/backlog_actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Takes one forge's stored deliveries in their order, reads each into an event, and hands that to
// the trigger actor for its type. A delivery that the forge cannot be asked about is postponed, and
// holds up no other.
class ForgeIntake final : public BacklogActor<ForgeIntakeActor> {
 public:
  ForgeIntake(caf::actor_config& config, NodeContext* node, ForgeName forge)
      : BacklogActor(config, node), forge_(std::move(forge)) {}

  behavior_type make_behavior() override;

 private:
  void take_next() override;
  void take_on(DueDelivery due);
  void on_read(PayloadRead read);
  void postpone(const Delivery& delivery, const ForgeError& error);
  [[nodiscard]] std::string detail() const;

  ForgeName forge_;
  Instant quiet_until_;  // The forge has asked for no request before this time.
  std::string trouble_;
};

}  // namespace troupe
