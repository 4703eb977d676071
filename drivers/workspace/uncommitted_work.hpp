#pragma once

#include "drivers/workspace/records.hpp"
#include "drivers/workspace/remarks.hpp"

namespace troupe::layers {

// `git stash`, `git checkout` and `git clean` take away work of which git has no copy, and agents
// use them freely. This puts such work back into the archived changes, or withholds the change that
// would undo it. Where both sides touch the same lines, the change is made to start from the
// committed file, and so is a conflict for as long as the user's edits are there.
Result<Done> protect_uncommitted_work(const LayerFolder& layer, const Origin& origin,
                                      ChangeSet& changes, Remarks& remarks);

// Whether the job's text has every line that the user's has more of than the committed one. With
// `deletions`, it must also lack those that the user took out.
bool has_users_lines(std::string_view committed, std::string_view users, std::string_view jobs,
                     bool deletions);

}  // namespace troupe::layers
