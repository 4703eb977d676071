#pragma once

#include "drivers/workspace/records.hpp"

// The git folders that a job has had. It could write whatever git reads there, its config included,
// so git runs in a sandbox. Fault::storage means that git could not do its work for now.
namespace troupe::layers {

struct JobCommits {
  GitState state;
  std::string last;  // HEAD if that is new, and else the new branch that is likeliest to be meant.
  Branches others;
  bool has_stash = false;  // Even one whose commit the user has already.
  Paths added;             // The files that the index has and the first HEAD lacks,
  Paths removed;           // and the other way round. Both are from the folder.
  // By stash, the blob of each file that it sets aside. That is empty for a deletion.
  std::map<std::string, std::map<std::string, std::string>> stashed;
};

// For the origin's main repository, this leaves the new commits and their LFS objects in the
// layer's contents. Of another, it reads only what the job added and removed.
Result<JobCommits> read_commits(const Origin& origin, const Repository& repository);

// Whether the job has written any object to a repository whose objects it borrows.
bool has_new_objects(const Origin& origin, const Repository& repository);

// Writes these files of the first HEAD as the job's git would check them out. They are then in the
// folder that this returns, under their paths from the repository's top.
Result<fs::path> check_out_committed(const Origin& origin, const Repository& repository,
                                     const Paths& paths);

// Brings the base's commits into the job's repository, and sets its refs and index as they were.
Result<Done> restore_commits(const Origin& origin);

// Links each LFS object of one store into another that lacks it.
Result<Done> share_lfs_objects(const fs::path& from, const fs::path& to);

}  // namespace troupe::layers
