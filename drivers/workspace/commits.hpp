#pragma once

#include "drivers/workspace/records.hpp"

// The way of a job's commits into the user's repository. Each of these can be repeated.
namespace troupe::layers {

struct Commits {
  std::string last;          // Empty if the job made none.
  bool set_aside = false;    // It stashed files, or left the branch that it committed them to.
  bool left_behind = false;  // It made commits that `last` does not lead to.
};

// Packs the new commits of the job's HEAD, or else of its latest branch.
Result<Commits> pack_commits(const LayerFolder& layer, const Origin& origin);

// Brings the base's commits into the job's repository, and sets HEAD and the index to the last.
Result<Done> check_out_legacy(const LayerFolder& layer, const Origin& origin);

// Never moves a branch that exists.
Result<Done> create_branch(const LayerFolder& layer, const Findings& findings);

// Fails if the branch has moved.
Result<Done> delete_branch(const Findings& findings);

bool has_branch(const Findings& findings);

}  // namespace troupe::layers
