#pragma once

#include "config/config.hpp"
#include "config/document/value.hpp"

// What the `run` of a rule needs beyond the keys of any run.
namespace troupe::reading {

void read_defaults(const Value& block, Config& config);

// Reports the keys that only a rule for a forge's events may have.
void forbid_event_keys(Fields& run, const RunSpec& spec);

void read_cron_run(Fields& run, const Config& config, Trigger& trigger);

void read_webhook_run(Fields& run, const Config& config, Trigger& trigger);

// Leaves `trigger.forge` empty if the run names no forge.
void read_forge_run(Fields& run, const Config& config, Trigger& trigger);

}  // namespace troupe::reading
