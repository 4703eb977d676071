#pragma once

#include <vector>

#include "drivers/forges/timeline.hpp"
#include "messages/polling.hpp"

namespace troupe {

// Returns the events that webhooks would have brought for the entries that the cursor has not
// passed, oldest first, and notes those entries as stored.
std::vector<ForgeEvent> new_events_in(forges::Timeline timeline, PollCursor& cursor);

// Returns what tells an item from the others of its repository.
std::string item_key(const Subject& subject);

}  // namespace troupe
