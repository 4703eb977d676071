#pragma once

#include "drivers/workspace/records.hpp"

// Both sides of each change, kept in the layer. Apply, undo and diff need nothing else.
namespace troupe::layers {

// Returns the changes without those whose sides turn out to be the same.
Result<ChangeSet> archive_changes(const LayerFolder& layer, const Origin& origin,
                                  ChangeSet changes);

// The same for a folder that was edited in place, as far as a diff needs it.
Result<ChangeSet> archive_in_place(const LayerFolder& baseline, const LayerFolder& scratch,
                                   const Origin& origin, ChangeSet changes);

// Adds the base's changes that the job did not see, except where it made one of its own.
Result<Done> add_carried_changes(const LayerFolder& layer, const Origin& origin,
                                 ChangeSet& changes);

// Where a file's earlier contents could not be had, takes them from the folder if it is back there
// with its old size and time.
Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings);

}  // namespace troupe::layers
