#pragma once

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

bool uses_lfs(Git& git, const Tree& tree);

// Replaces each pointer in git's work tree with its contents from the checkout's own store. Returns
// the paths whose contents are not in that store.
Paths replace_pointers(Git& git, const fs::path& checkout, const CheckoutRecord& record);

// Renews the times of the objects that the index points to, so that they are not pruned as unused.
void mark_lfs_objects_used(Git& git, const fs::path& store);

}  // namespace troupe::repositories
