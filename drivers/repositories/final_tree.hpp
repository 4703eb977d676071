#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

// The files as the job left them, as the id of a tree, without leftovers. `head` is the commit or
// tree that it had checked out. Afterwards git's index has that tree's attributes.
std::string store_final_tree(Draft& draft, const std::string& head);

}  // namespace troupe::repositories
