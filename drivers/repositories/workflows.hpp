#pragma once

#include <string>

#include "drivers/repositories/repositories.hpp"

// Without the permission Workflows, GitHub refuses a branch with a workflow file that no other
// branch has. A branch that is merely behind its base has such files once the base changes them.
namespace troupe::repositories {

bool is_refused_for_workflows(const ForgeError& error);

// Returns a child of `commit` that has the base branch's present workflows. That is a merge with
// the base, or a commit that takes only its workflows if a merge would conflict. If the work has
// changed a workflow itself, nothing can help, and the result is `commit`.
ForgeResult<std::string> with_present_workflows(const Mirror& mirror,
                                                const std::filesystem::path& checkout,
                                                const std::string& commit,
                                                const std::string& base_branch,
                                                const Committer& committer);

}  // namespace troupe::repositories
