#pragma once

#include <vector>

#include "messages/run.hpp"

namespace troupe {

// One line of the node's log for each event.
void log_events(const std::vector<Event>& events);

}  // namespace troupe
