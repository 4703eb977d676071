#pragma once

#include <map>
#include <ranges>

#include "drivers/repositories/hosted_git.hpp"

namespace troupe::repositories {

// The paths at which the work tree was made to differ from the commit, each with the id of what was
// put there, if anything. No proposal changes them.
using Pinned = std::map<std::string, std::string>;

inline Paths pinned_paths(const Pinned& pinned) {
  const auto paths = std::views::keys(pinned);
  return {paths.begin(), paths.end()};
}

// What a checkout remembers of its making. A sandbox does not show it.
struct Note {
  std::string commit;
  std::string default_commit;
  std::string base_commit;  // The tip of the branch that the work is to be merged into.
  std::string branch;       // The one on the forge that had `commit`, if it may be pushed to.
  std::string time;  // In seconds since 1970. It dates the proposal, so that it never changes.
  std::map<std::string, std::string>
      known;  // The ids of the forge's branches and tags, by their refs.
  Pinned pinned;
  Paths rewritten;  // The files that were written from the default branch.
  Paths guarded;    // What protected links lead to, in the commit or on the default branch.
  Paths submodules;
  bool uses_lfs = false;
  Paths pointers;          // LFS files whose contents could not be fetched.
  std::string attributes;  // The commit's .gitattributes files, as input for an index.
  bool is_format_1 = false;
};

Result<Done> store_note(const fs::path& checkout, const Note& note);
std::optional<Note> load_note(const fs::path& checkout);

struct Reopened {
  Git git;
  Note note;
};

// Its git has the checkout's objects in a new bare repository, so that no config, index or ref
// counts that a job without a sandbox has left.
Reopened reopen(const fs::path& program, const fs::path& checkout);

GitPlace own_place(const fs::path& checkout);

inline fs::path lfs_store(const fs::path& git_dir) { return git_dir / "lfs/objects"; }

// The ids of the LFS objects that a proposal needs on the forge, one in each line.
inline fs::path lfs_list(const fs::path& checkout) { return checkout / ".git/troupe-lfs"; }

}  // namespace troupe::repositories
