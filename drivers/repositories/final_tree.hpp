#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

// Stores the files as the job left them, without leftovers, and returns the tree's id. `head` is
// the commit or tree that the job had checked out. Afterwards git's index has that tree's
// attributes.
std::string store_final_tree(Draft& draft, const std::string& head);

}  // namespace troupe::repositories
