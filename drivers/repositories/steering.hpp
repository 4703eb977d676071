#pragma once

#include "drivers/repositories/note.hpp"

namespace troupe::repositories {

// Fills the empty work tree and the index from `commit`, but takes whatever steers an agent from
// `default_commit`, in a way that git does not see.
Pinned fill_work_tree(Git& git, const fs::path& folder, const std::string& commit,
                      const std::string& default_commit);

}  // namespace troupe::repositories
