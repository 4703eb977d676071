#pragma once

#include <string>

#include "app/views/view.hpp"
#include "config/trigger.hpp"

namespace troupe {

// RFC 3339, with the zone's offset.
std::string zoned(Instant instant, const cctz::time_zone& zone);

View trigger_view(const Trigger& trigger);

}  // namespace troupe
