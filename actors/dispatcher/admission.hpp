#pragma once

#include <optional>
#include <vector>

#include "messages/store_requests.hpp"

namespace troupe {

struct Admission {
  std::vector<RunId> runs;
  std::optional<Instant> look_again;  // When the next retry falls due.
};

// Which runs start now: the oldest first, while there are slots, and one at a time in a folder and
// all that lies inside it.
Admission admit(const QueueView& queue, int slots, Instant now);

}  // namespace troupe
