#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "actors/backlog_actor.hpp"
#include "drivers/forges/poll_meter.hpp"
#include "messages/actors/poller.hpp"

namespace troupe {

// Polls one forge's repositories, one at a time, and stores what has happened there as deliveries.
// Those in `repos` are polled all the time, and the others once after the node's start.
class ForgePoller final : public BacklogActor<ForgePollerActor> {
 public:
  ForgePoller(caf::actor_config& config, NodeContext* node, ForgeName forge)
      : BacklogActor(config, node), forge_(std::move(forge)) {}

  behavior_type make_behavior() override;

 private:
  void take_next() override;
  void take_on(DuePoll due);
  void expand_repos();
  void on_expanded(ReposExpanded expanded);
  void poll(Watch watch);
  void on_polled(Polled polled);
  void note_trouble(const std::string& place, const std::optional<ForgeError>& error);
  [[nodiscard]] ForgeLane lane() const { return {ForgeLane::Kind::watching, forge_, "polls"}; }
  [[nodiscard]] std::string detail() const;

  ForgeName forge_;
  std::shared_ptr<const Config> config_;  // The work in hand was begun under this config.
  // Only the poller's lane uses the meter.
  std::shared_ptr<forges::PollMeter> meter_ = std::make_shared<forges::PollMeter>();
  Instant node_started_at_ = node_context().started_at;
  Instant expand_at_;
  int failed_expansions_ = 0;
  bool is_own_turn_ = true;
  int repo_count_ = 0;
  std::uint64_t polls_ = 0;
  std::map<std::string, std::string> troubles_;  // The key is a repository, or empty for `repos`.
};

}  // namespace troupe
