#pragma once

#include <string>
#include <vector>

#include "messages/deliveries.hpp"
#include "messages/run.hpp"

namespace troupe {

// This is what was under way at the backup, and may have been dealt with since.
struct Restored {
  Instant backed_up_at;
  std::vector<RunRecord> roots;
  std::vector<Delivery> deliveries;
  std::vector<std::string> tokens;  // All are revoked, since some may have been after the backup.
};

// Turns a copy of a backup into a store that is paused, and in which nothing goes on unasked.
struct MarkRestored {
  using Reply = Restored;
};

}  // namespace troupe
