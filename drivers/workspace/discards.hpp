#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Changes that take a file back to how the user's HEAD has it, and so discard work that git has no
// copy of. `git stash`, `git reset --hard` and `git clean` all make them, and agents use those
// freely.
struct Discards {
  Paths reverted;
  Paths deleted;  // These were never committed.
};

Result<Discards> find_discards(const LayerFolder& layer, const Origin& origin,
                               const ChangeSet& changes);

}  // namespace troupe::layers
