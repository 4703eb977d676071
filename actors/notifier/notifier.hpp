#pragma once

#include <optional>
#include <string>

#include "actors/backlog_actor.hpp"
#include "messages/actors/notifier.hpp"

namespace troupe {

// Sends the store's notifications, one at a time and oldest first.
class Notifier final : public BacklogActor<NotifierActor> {
 public:
  using BacklogActor::BacklogActor;

  behavior_type make_behavior() override;

 private:
  void take_next() override;
  void take_on(const Notification& next);
  void on_posted(const Posted& posted);
  void record(NoteNotification outcome);

  std::optional<NoteNotification>
      unrecorded_;  // Kept, so that a failing store sends nothing twice.
  std::string detail_ = "idle";
};

}  // namespace troupe
