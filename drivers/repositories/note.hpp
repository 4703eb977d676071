#pragma once

#include <map>

#include "drivers/repositories/git.hpp"

namespace troupe::repositories {

// The paths at which the work tree was made to differ from the commit, each with the id of what was
// put there, if anything. No proposal changes them.
using Pinned = std::map<std::string, std::string>;

// What a checkout remembers of its making. A sandbox does not show it.
struct Note {
  std::string commit;
  std::string default_commit;
  std::string branch;  // The one on the forge that had `commit`, if it may be pushed to.
  std::string time;    // In seconds since 1970. It dates the proposal, so that it never changes.
  Pinned pinned;
};

Result<Done> store_note(const fs::path& checkout, const Note& note);

struct Reopened {
  Git git;
  Note note;
};

// Its git has the checkout's objects and files in a new repository, so that no config, index or ref
// counts that a job without a sandbox has left.
Reopened reopen(const fs::path& program, const fs::path& checkout);

GitPlace own_place(const fs::path& checkout);

}  // namespace troupe::repositories
