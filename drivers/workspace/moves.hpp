#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Sets `moved_from` on each file that the job moved. Such a file has the inode of a deleted file,
// lies in a folder that was moved, or has much the same contents. Deletions that are not ignored
// must have been archived first.
void find_moves(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
                const Paths& nested, ChangeSet& changes);

}  // namespace troupe::layers
