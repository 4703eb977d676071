#pragma once

#include "drivers/workspace/records.hpp"

// These functions read and restore a job's git folders. The job could write whatever git reads
// there, its config included, so git runs in a sandbox. Fault::storage means that git failed for a
// transient reason.
namespace troupe::layers {

struct JobCommits {
  GitState state;
  // This is HEAD if that is a new commit, and else the tip of the likeliest new branch.
  std::string last;
  Branches others;
  bool has_stash = false;  // A stash counts even if the user already has its commit.
  // These files are in the index but not in the first HEAD. The paths are relative to the folder.
  Paths added;
  Paths removed;  // These files are in the first HEAD but not in the index.
  // For each stash, this maps each stashed file to its blob. The blob is empty for a deletion.
  std::map<std::string, std::map<std::string, std::string>> stashed;
};

// For the origin's main repository, this leaves the new commits and their LFS objects in the
// layer's contents. For any other repository, it reads only which files the job added and removed.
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
