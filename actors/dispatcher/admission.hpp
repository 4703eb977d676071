#pragma once

#include <optional>
#include <vector>

#include "messages/store_requests.hpp"

namespace troupe {

struct Admission {
  std::vector<RunId> runs;
  std::vector<Hold> holds;            // Queued runs that turn out to be over budget.
  bool awaits_budget = false;         // Some run is, or stays, held.
  std::optional<Instant> look_again;  // When the next retry falls due.
};

// Which runs start now: the oldest first, while there are slots and the budgets allow, and one at a
// time in a folder and all that lies inside it.
Admission admit(const QueueView& queue, int slots, const Budgets& budgets, Instant now);

}  // namespace troupe
