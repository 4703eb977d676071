#pragma once

#include <cstdint>

#include "drivers/workspace/paths.hpp"
#include "messages/failure.hpp"

namespace troupe::layers {

// Flushes a folder and all that it holds to the disk, apart from entries whose ctime is before
// `changed_since` and those that cannot be read. Unlike syncfs, it does not wait for what others
// have written to the same file system.
Result<Done> sync_tree(const fs::path& folder, std::int64_t changed_since = 0);

// Does the same for these files and folders alone. Links, and paths that are gone, are skipped.
Result<Done> sync_paths(const std::vector<std::string>& paths);

// Does the same for several files or folders, which then share the wait for the disk.
Result<Done> sync_trees(const std::vector<fs::path>& roots, std::int64_t changed_since = 0);

}  // namespace troupe::layers
