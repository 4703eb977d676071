#pragma once

#include <cctz/time_zone.h>

#include "messages/time.hpp"

namespace troupe::properties {

struct Moment {
  cctz::time_zone zone;
  Instant time;
};

// The moment is mostly within hours of a change of the clocks, in a zone that changes them in some
// odd way.
Moment awkward_moment();

}  // namespace troupe::properties
