#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "messages/forge.hpp"

namespace troupe::forges::forgejo {

// An entry in an issue's timeline.
struct LabelChange {
  std::int64_t id = 0;
  std::string label;
  bool added = true;
  std::string actor;  // This is the person's id.
  Instant time;
};

// A delivery says only that the labels changed. This finds the changes that it is about: the last
// is its sender's, has its time, and left its labels. Those just before are of the same act, unless
// they had a delivery of their own.
class LabelActs {
 public:
  // Sets the event's labels, those before and its identity, if the history tells them.
  void place(ForgeEvent& event, const std::vector<LabelChange>& history);

 private:
  // This maps the id of each recent change to the id of the last change of the same act.
  std::map<std::int64_t, std::int64_t> acts_;
};

}  // namespace troupe::forges::forgejo
