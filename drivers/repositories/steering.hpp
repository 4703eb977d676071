#pragma once

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

// A TreePair holds parts of the commit's tree and of the default branch's: their outlines, and all
// that differs. If their attributes differ, the trees are complete.
struct TreePair {
  Tree ours;
  Tree trusted;
};

TreePair list_both_trees(Git& git, const CheckoutRecord& record);

// In a work tree that has the commit's files, replaces whatever steers an agent with the default
// branch's version, in a way that git does not see. Fills in the record's `pinned` and `rewritten`.
void pin_steering_files(Git& git, const fs::path& folder, const TreePair& trees,
                        CheckoutRecord& record);

}  // namespace troupe::repositories
