#pragma once

#include "config/document/value.hpp"
#include "config/trigger.hpp"

namespace troupe::reading {

// Reads the keys of `on` that several kinds of event share: whose events count, and how often.
void read_event_gates(Fields& on, EventRule& rule);

// Checks that `run` grants nothing which a stranger could misuse, and drops what `defaults` grant.
void restrict_to_strangers(const Value& run, Trigger& trigger);

}  // namespace troupe::reading
