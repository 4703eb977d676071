#pragma once

#include <map>
#include <ranges>

#include "drivers/repositories/hosted_git.hpp"

namespace troupe::repositories {

// Pinned maps each path at which the work tree was made to differ from the commit to the id of what
// was put there, if anything. No proposal changes these paths.
using Pinned = std::map<std::string, std::string>;

inline Paths pinned_paths(const Pinned& pinned) {
  const auto paths = std::views::keys(pinned);
  return {paths.begin(), paths.end()};
}

// A checkout keeps this record of how it was made. A sandbox does not show it.
struct CheckoutRecord {
  std::string commit;
  std::string default_commit;
  std::string base_commit;  // This is the tip of the branch that the work is to be merged into.
  // This branch on the forge had `commit`. It is empty unless it may be pushed to.
  std::string branch;
  // The time is in seconds since 1970. It dates the proposal's commits, so that they never change.
  std::string time;
  std::map<std::string, std::string>
      known;  // This maps the forge's branches and tags to their ids.
  Pinned pinned;
  Paths rewritten;  // These files were written from the default branch.
  Paths guarded;    // Protected links lead to these paths, in the commit or on the default branch.
  Paths submodules;
  bool uses_lfs = false;
  Paths pointers;          // The contents of these LFS files could not be fetched.
  std::string attributes;  // This lists the commit's .gitattributes files, as input for an index.
  bool is_format_1 = false;
};

Result<Done> store_checkout_record(const fs::path& checkout, const CheckoutRecord& record);
std::optional<CheckoutRecord> load_checkout_record(const fs::path& checkout);

struct Reopened {
  Git git;
  CheckoutRecord record;
};

// The returned git has the checkout's objects in a new bare repository, so that it ignores any
// config, index or ref that a job without a sandbox has left.
Reopened reopen(const fs::path& program, const fs::path& checkout);

GitPlace own_place(const fs::path& checkout);

inline fs::path lfs_store(const fs::path& git_dir) { return git_dir / "lfs/objects"; }

// This file lists the ids of the LFS objects that a proposal needs on the forge, one in each line.
inline fs::path lfs_list(const fs::path& checkout) { return checkout / ".git/troupe-lfs"; }

}  // namespace troupe::repositories
