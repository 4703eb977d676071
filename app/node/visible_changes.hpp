#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/recent_changes.hpp"
#include "messages/access.hpp"

namespace troupe {

// Attempts make progress without an entry in the journal.
struct AttemptProgress {
  std::vector<AttemptAtWork> spent;
  std::vector<AttemptAtWork> printed;
};

// Returns the data of an event for a caller with this scope, or nothing if it sees no change.
std::optional<std::string> visible_change(const RecentChanges& changes,
                                          const AttemptProgress& progress, const Scope& scope);

}  // namespace troupe
