#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "actors/actor.hpp"
#include "messages/actors/publisher.hpp"

namespace troupe {

// Brings the changes of runs that have ended to their folders, and takes them back on request. The
// intent is stored first and the outcome last, and what lies between can be repeated. Folders
// that do not overlap are settled side by side.
class Publisher final : public Actor<PublisherActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  void look();
  void settle_side_by_side(const std::vector<Unsettled>& list);
  void on_settled(const LayerSettled& settled);
  void try_later(const AttemptId& attempt, const Failure& failure);

  std::map<AttemptId, std::filesystem::path> under_way_;
  std::map<AttemptId, int> crashes_;
  std::string trouble_;
};

}  // namespace troupe
