#pragma once

#include "drivers/workspace/records.hpp"
#include "drivers/workspace/remarks.hpp"

namespace troupe::layers {

// `git stash`, `git checkout` and `git clean` take away work of which git has no copy, and agents
// use them freely. This function puts such work back into the archived changes, or withholds the
// change that would undo it. Where both sides touch the same lines, the change is made to start
// from the committed file, and so is a conflict for as long as the user's edits are there.
Result<Done> protect_uncommitted_work(const LayerFolder& layer, const Origin& origin,
                                      bool left_a_stash, ChangeSet& changes, Remarks& remarks);

// Whether the job's text has every line that the user added to the committed text. If the user has
// only deleted or reordered lines, there is no evidence, and the answer is no.
bool has_users_lines(std::string_view committed, std::string_view users, std::string_view jobs);

}  // namespace troupe::layers
