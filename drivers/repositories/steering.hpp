#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

// In a work tree that has the commit's files, `ours`, puts the default branch's in the place of
// whatever steers an agent, in a way that git does not see. With `rewrites_all`, even those that
// are the same are written anew, since the commit's attributes may have changed their bytes.
Pinned pin_steering_files(Git& git, const fs::path& folder, const Note& note, const Tree& ours,
                          const Tree& trusted, bool rewrites_all);

}  // namespace troupe::repositories
