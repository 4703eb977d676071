#pragma once

#include <string_view>

#include "config/config.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Says whether the next step depends on the report of the run that the Loop waited for.
bool needs_report(const ParentRun& root);

// Takes in the end of that run, if there was one, and goes on: to a check, a pass, a repair or the
// end.
AdvanceLoop next_step(const ParentRun& root, std::string_view report, const Config& config);

}  // namespace troupe
