#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

struct Snapshot {
  Tree tree;
  Paths left_out;  // Repositories inside, files that are too large, and names that git forbids.
};

// The most that GitHub takes.
constexpr std::size_t max_file_size = 100UL << 20;

// Stores the files in the folder that `base` has, that are pinned, or that are not ignored. The
// index must be at `base`, and is changed.
Snapshot take_snapshot(Git& git, const fs::path& folder, const Tree& base, const Pinned& pinned);

}  // namespace troupe::repositories
