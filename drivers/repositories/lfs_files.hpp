#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

bool uses_lfs(Git& git, const Tree& tree);

// Puts the contents in the place of each pointer in git's work tree, from the checkout's own store.
// Returns the paths whose contents are not in there.
Paths replace_pointers(Git& git, const fs::path& checkout, const Note& note);

}  // namespace troupe::repositories
