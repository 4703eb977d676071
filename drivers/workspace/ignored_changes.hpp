#pragma once

#include "drivers/git/git.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Returns the changes that do not count because of git's ignore rules. For a folder, those are the
// ones that the rules from before and after the job both ignore. For a forge, the final rules
// decide alone. `scratch` is a folder to create.
Result<Paths> ignored_changes(const Origin& origin, const ChangeSet& changes,
                              const fs::path& scratch, Deadline deadline = {});

// Returns those of `files` that are ignored under the rules as the job left them.
Result<Paths> ignored_in_the_end(const Origin& origin, const ChangeSet& changes, const Paths& files,
                                 const fs::path& scratch, Deadline deadline = {});

}  // namespace troupe::layers
