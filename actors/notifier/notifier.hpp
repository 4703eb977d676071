#pragma once

#include <optional>
#include <string>

#include "actors/actor.hpp"

namespace troupe {

// Sends the store's notifications, one at a time and oldest first.
class Notifier final : public Actor<NotifierActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void look();
  void take_on(const Notification& next);
  void on_posted(const Posted& posted);
  void record(NoteNotifying outcome);
  void rest(std::optional<Duration> span);

  bool busy_ = false;
  bool outdated_ = false;                    // More became due meanwhile.
  std::optional<NoteNotifying> unrecorded_;  // Kept, so that a failing store sends nothing twice.
  std::string detail_ = "idle";
};

}  // namespace troupe
