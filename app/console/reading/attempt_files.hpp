#pragma once

#include <filesystem>
#include <vector>

#include "app/console/model/protocol.hpp"

// Adds to the API's records what only an attempt's folder holds: the task, and the logs.
namespace troupe::console {

std::vector<Run> with_work(std::vector<RunRecord> records, const std::filesystem::path& state);
OpenedRun with_files(RunDetails details);

}  // namespace troupe::console
