#pragma once

#include <map>
#include <memory>
#include <string>

#include "actors/actor.hpp"
#include "messages/actors/cron_trigger.hpp"

namespace troupe {

// Turns the ticks of every cron rule into runs. The store knows how far each rule has come, so a
// restart neither repeats a tick nor forgets that one was missed.
class CronTrigger final : public Actor<CronTriggerActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void sync();
  void on_wake(Wake wake);
  void fire_due_ticks();
  void fire(const Trigger& trigger, const CronRule& rule, Instant tick);
  void start_over(const Failure& failure);

  std::shared_ptr<const Config> config_;  // Null while the cursors do not match the store's.
  std::map<std::string, Instant> seen_until_;
  std::string detail_ = "no rules";
};

}  // namespace troupe
