#pragma once

#include "config/document/value.hpp"
#include "config/run_request.hpp"

namespace troupe::reading {

// Turns the request into one for only its set-up and its check, if `value` asks for that. It is
// true, or the id of the rule whose settings are to be tried.
void read_setup_only(const Value& value, const Config& config, RunRequest& request);

}  // namespace troupe::reading
