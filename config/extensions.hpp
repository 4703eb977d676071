#pragma once

#include <filesystem>
#include <set>

#include "messages/outcome.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// Finds a run's pi extensions: the workspace's own, and those that the run names.
Checked<std::set<std::filesystem::path>> find_extensions(const RunSpec& spec,
                                                         const std::filesystem::path& workspace);

}  // namespace troupe
