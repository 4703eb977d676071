#pragma once

#include <chrono>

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

// A Glance bounds the look at the view of a job that is at work.
struct Glance {
  std::chrono::steady_clock::time_point deadline;
  // Returns those of the folders that are ignored, given the changes that were found so far.
  std::function<Result<Paths>(const ChangeSet& changes, const Paths& folders)> ignored_among;
};

// Works like find_differences, but changes nothing, and leaves out what it cannot read. It also
// stays out of ignored folders, which may be huge. It fails as `unavailable` past its bounds.
Result<Differences> glance_at_differences(const Origin& origin, const Glance& glance);

tl::unexpected<Failure> too_much_for_a_glance();

}  // namespace troupe::layers
