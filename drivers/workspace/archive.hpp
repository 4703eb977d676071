#pragma once

#include <functional>

#include "drivers/workspace/records.hpp"

// The archive holds the contents from before and after each change, in the layer. Apply, undo and
// diff need nothing else.
namespace troupe::layers {

// Archives the changes that `is_due` picks, and drops those whose sides turn out to be the same.
Result<Done> archive_changes(const LayerFolder& layer, const Origin& origin, ChangeSet& changes,
                             const std::function<bool(const std::string&)>& is_due);

// Reads a path's contents from before the run, from the snapshot or from git.
Result<std::optional<std::string>> saved_contents(const LayerFolder& layer, const Origin& origin,
                                                  const std::string& path);

// Archives the changes to a folder that was edited in place, as far as a diff needs them.
Result<Done> archive_for_a_diff(const LayerFolder& baseline, const LayerFolder& scratch,
                                const Origin& origin, ChangeSet& changes);

// Adds the base layer's changes that the job did not see, except at paths that the job changed.
Result<Done> add_carried_changes(const LayerFolder& layer, const Origin& origin,
                                 ChangeSet& changes);

// Fills in a file's missing earlier contents from the folder, if the file is back there with its
// old size and time. Fails with a conflict if the layer's disk has no room for a large file.
Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings);

}  // namespace troupe::layers
