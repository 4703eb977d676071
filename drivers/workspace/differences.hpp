#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

struct Differences {
  ChangeSet changes;  // Also of ignored files, and of those that were only touched.
  Paths nested;       // Folders that have gained a .git.
  std::set<std::string> remarks;
};

// Compares the job's view with the origin, and makes it readable on the way. If the origin is
// `in_place`, it is the folder that is compared, and that stays as it is.
Result<Differences> find_differences(const Origin& origin);

}  // namespace troupe::layers
