#pragma once

#include <optional>

#include "config/config.hpp"
#include "config/document/value.hpp"

// What the `run` of a rule needs beyond the keys of any run.
namespace troupe::reading {

// The part of `defaults` that only rules for a forge use.
struct ForgeDefaults {
  std::optional<ForgeName> forge;
  ForgeOptions options;
};

ForgeDefaults read_defaults(const Value& block, Config& config);

// For a local run.
void forbid_forge_keys(Fields& run, const RunSpec& spec);

RunSpec read_cron_run(Fields& run, const Config& config);

// Leaves `trigger.forge` empty if the run names no forge.
void read_forge_run(Fields& run, const Config& config, const ForgeDefaults& defaults,
                    Trigger& trigger);

}  // namespace troupe::reading
