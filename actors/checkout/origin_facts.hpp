#pragma once

#include "drivers/json.hpp"
#include "messages/run.hpp"

namespace troupe {

// Returns the members of event.json that say what started a run.
inline nlohmann::ordered_json origin_facts(const Origin& origin) {
  nlohmann::ordered_json facts{{"source", origin.source}};
  if (origin.trigger) {
    facts["trigger"] = {{"id", *origin.trigger}, {"pattern", origin.pattern}};
  }
  if (origin.scheduled_for) {
    facts["scheduledFor"] = format_instant(*origin.scheduled_for);
  }
  return facts;
}

}  // namespace troupe
