#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

// Sides holds parts of the commit's tree and of the default branch's: their outlines, and all that
// differs. If their attributes differ, the trees are complete.
struct Sides {
  Tree ours;
  Tree trusted;
};

Sides list_sides(Git& git, const Note& note);

// In a work tree that has the commit's files, replaces whatever steers an agent with the default
// branch's version, in a way that git does not see. Fills in the note's `pinned` and `rewritten`.
void pin_steering_files(Git& git, const fs::path& folder, const Sides& sides, Note& note);

}  // namespace troupe::repositories
