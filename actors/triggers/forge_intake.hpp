#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "actors/backlog_actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Reads one forge's stored deliveries into events, and hands each to the trigger actor for its
// type. The events of one issue or pull request go in order, and those of several go side by side.
// A delivery that the forge cannot be asked about is postponed, and holds up no other.
class ForgeIntake final : public BacklogActor<ForgeIntakeActor> {
 public:
  ForgeIntake(caf::actor_config& config, NodeContext* node, ForgeName forge)
      : BacklogActor(config, node), forge_(std::move(forge)) {}

  behavior_type make_behavior() override;

 private:
  void on_stored(const Committed& committed);
  void take_next() override;
  void read_payloads(DueDeliveries found);
  void on_read(PayloadsRead read);
  void start_subjects();
  void decide_first(const std::string& subject);
  void postpone(const std::string& subject, const ForgeError& error);
  void on_decided(const std::string& subject, const Result<Done>& stored);
  [[nodiscard]] std::string detail() const;

  ForgeName forge_;
  std::set<std::int64_t> taken_;  // These deliveries have been loaded, and not yet decided.
  std::map<std::string, std::deque<ReadDelivery>> subjects_;
  std::deque<std::string> ready_;  // These subjects wait for their turn. The others are at work.
  caf::actor_clock::time_point period_end_;
  std::ptrdiff_t arrivals_ = 0;  // This many deliveries were stored in that period.
  Instant quiet_until_;          // The forge has asked for no request before this time.
  std::string trouble_;
};

}  // namespace troupe
