#pragma once

#include <string>

#include "app/api/client.hpp"
#include "app/console/model/protocol.hpp"

// These functions read as much of a run from the API as the console can show.
namespace troupe::console {

Result<OpenedRun> open_run(ApiClient& node, const std::string& id);
Result<RunDiff> open_diff(ApiClient& node, const std::string& id);

}  // namespace troupe::console
