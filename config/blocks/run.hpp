#pragma once

#include "config/config.hpp"
#include "config/document/value.hpp"
#include "messages/run_spec.hpp"

namespace troupe::reading {

// Reads the keys that a run takes wherever it is written, on top of the config's defaults.
RunSpec read_run(Fields& run, const Config& config);

// Reads those keys as the defaults themselves.
void read_run_defaults(Fields& defaults, Config& config);

// Reads MODEL or PROVIDER/MODEL. An empty text means no model.
std::optional<ModelRef> as_model(const Value& value, const Config& config);

// Reports at `value`, if that is set, a driver that cannot be used.
void check_driver(const Value& value, const std::string& driver, const Config& config);

}  // namespace troupe::reading
