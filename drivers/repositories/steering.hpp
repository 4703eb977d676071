#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

// What is known of the commit's tree and of the default branch's: their outlines, and all that
// differs. Where their attributes differ, they are whole.
struct Sides {
  Tree ours;
  Tree trusted;
};

Sides list_sides(Git& git, const Note& note);

// In a work tree that has the commit's files, puts the default branch's in the place of whatever
// steers an agent, in a way that git does not see. Fills in the note's `pinned` and `rewritten`.
void pin_steering_files(Git& git, const fs::path& folder, const Sides& sides, Note& note);

}  // namespace troupe::repositories
