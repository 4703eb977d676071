#pragma once

#include "drivers/workspace/records.hpp"

// These functions bring a job's commits into the user's repository. Each can safely be repeated.
namespace troupe::layers {

// Returns the job's commits, keyed by the names of the branches that will hold them.
Branches branches_for(const Findings& findings);

// Creates the branch. A branch that already exists is never moved.
Result<Done> create_branch(const LayerFolder& layer, const Findings& findings,
                           const std::string& branch, const std::string& commit);

// Deletes the branch, or fails if it has moved away from `commit`.
Result<Done> delete_branch(const Findings& findings, const std::string& branch,
                           const std::string& commit);

bool has_branch(const Findings& findings, const std::string& branch);

}  // namespace troupe::layers
