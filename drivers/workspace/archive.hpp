#pragma once

#include "drivers/workspace/records.hpp"

// Both sides of each change, kept in the layer. Apply, undo and diff need nothing else.
namespace troupe::layers {

// Returns the changes without those whose sides turn out to be the same.
Result<ChangeSet> archive_changes(const LayerFolder& layer, const Origin& origin,
                                  ChangeSet changes);

// Where a file's earlier contents could not be had, takes them from the folder if it is back there
// with its old size and time.
Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings);

}  // namespace troupe::layers
