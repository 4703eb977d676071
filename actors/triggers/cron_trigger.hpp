#pragma once

#include <map>
#include <memory>
#include <string>

#include "actors/actor.hpp"
#include "actors/runs/hosted_runs.hpp"
#include "messages/actors/cron_trigger.hpp"

namespace troupe {

// Turns the ticks of every cron rule into runs. The store knows how far each rule has come, so a
// restart neither repeats a tick nor forgets that one was missed.
class CronTrigger final : public Actor<CronTriggerActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  // A tick on hosted repositories has to ask the forge first, and is repeated while that fails.
  struct HostedTick {
    Instant tick;
    Instant retry_at;
    int failures = 0;
    bool is_under_way = false;
  };

  void sync();
  void on_wake(Wake wake);
  void fire_due_ticks();
  void fire(const Trigger& trigger, Instant tick);
  void survey(const Trigger& trigger, HostedTick& due);
  void start_runs(Instant tick, RuleTick planned);
  void postpone(const std::string& rule, const std::string& cause, std::optional<Duration> asked);
  [[nodiscard]] std::optional<Instant> adopting_since() const;
  void start_over(const Failure& failure);

  std::shared_ptr<const Config> config_;  // Null while the cursors do not match the store's.
  std::map<std::string, Instant> seen_until_;
  std::map<std::string, HostedTick> hosted_ticks_;
  std::string detail_ = "no rules";
};

}  // namespace troupe
