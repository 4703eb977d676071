#pragma once

#include "drivers/workspace/records.hpp"

// The way of a job's commits into the user's repository. Each of these can be repeated.
namespace troupe::layers {

// Packs the new commits of the job's HEAD, or else of its latest branch, and names the last one.
// Empty if there are none.
Result<std::string> pack_commits(const LayerFolder& layer, const Origin& origin);

// Never moves a branch that exists.
Result<Done> create_branch(const LayerFolder& layer, const Findings& findings);

// Fails if the branch has moved.
Result<Done> delete_branch(const Findings& findings);

bool has_branch(const Findings& findings);

}  // namespace troupe::layers
