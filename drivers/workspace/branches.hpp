#pragma once

#include "drivers/workspace/records.hpp"

// The way of a job's commits into the user's repository. Each of these can be repeated.
namespace troupe::layers {

// The job's commits, by the names of the branches that are to hold them.
Branches branches_for(const Findings& findings);

// Never moves a branch that exists.
Result<Done> create_branch(const LayerFolder& layer, const Findings& findings,
                           const std::string& branch, const std::string& commit);

// Fails if the branch has moved.
Result<Done> delete_branch(const Findings& findings, const std::string& branch,
                           const std::string& commit);

bool has_branch(const Findings& findings, const std::string& branch);

}  // namespace troupe::layers
