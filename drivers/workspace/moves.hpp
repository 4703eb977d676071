#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Sets `moved_from` wherever a file is one that the job deleted elsewhere: it is the same inode,
// lies in a folder that is, or has much the same contents. Only the deletions that count must be
// archived.
void find_moves(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
                const Paths& nested, ChangeSet& changes);

}  // namespace troupe::layers
