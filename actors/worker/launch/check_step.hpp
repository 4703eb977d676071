#pragma once

#include "actors/worker/launch/launch_services.hpp"
#include "actors/worker/project/file_kinds.hpp"
#include "actors/worker/project/project_record.hpp"
#include "actors/worker/project/trusted_project.hpp"

namespace troupe {

// Makes the attempt a run of the check on its target, and returns the paths at which that differs
// from the trusted project. It stops the launch where there is nothing to check, or the result is
// remembered.
LaunchStep<layers::Paths> aim_check(LaunchContext& context, const TrustedProject& project,
                                    ProjectRecord& record);

// Remembers how the check of a base has ended, for later families on the same commit.
void remember_check(const ProjectRecord& record, const Evidence& evidence);

// Returns the files that the family's earlier runs have changed, as far as the changes arrive.
Result<ChangedFiles> changed_by_family(const LaunchContext& context);

// A draft has work to check even if the continuation changes nothing.
bool continues_a_draft(const LaunchContext& context);

}  // namespace troupe
