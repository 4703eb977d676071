#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

struct Differences {
  ChangeSet changes;  // These include ignored files, and files that were only touched.
  Paths nested;       // These folders have gained a .git.
  std::set<std::string> remarks;
};

// Compares the job's view with the origin, and makes the view readable on the way. If the origin is
// `in_place`, the folder itself is compared, and is not modified. The `adopted` files count as new
// although they are the set-up's.
Result<Differences> find_differences(const Origin& origin, const Paths& adopted = {});

}  // namespace troupe::layers
