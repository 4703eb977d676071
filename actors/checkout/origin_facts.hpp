#pragma once

#include "drivers/json.hpp"
#include "messages/run.hpp"

namespace troupe {

// Returns the members of event.json that say what started a run.
inline nlohmann::ordered_json origin_facts(const Origin& origin, const RunSpec& spec) {
  nlohmann::ordered_json facts{{"source", origin.source}};
  if (origin.trigger) {
    facts["trigger"] = {{"id", *origin.trigger}, {"pattern", origin.pattern}};
  }
  if (origin.scheduled_for) {
    facts["scheduledFor"] = format_instant(*origin.scheduled_for);
  }
  if (spec.payload) {  // A body that is no JSON is given as text.
    const auto payload = parse_foreign(*spec.payload);
    facts["payload"] = payload.is_discarded() ? Json(*spec.payload) : payload;
  }
  return facts;
}

}  // namespace troupe
