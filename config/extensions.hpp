#pragma once

#include <filesystem>
#include <set>

#include "messages/outcome.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// The pi extensions of a run: the workspace's own, and those that the run names.
Checked<std::set<std::filesystem::path>> find_extensions(const RunSpec& spec,
                                                         const std::filesystem::path& workspace);

}  // namespace troupe
