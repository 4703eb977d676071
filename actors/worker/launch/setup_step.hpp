#pragma once

#include "actors/worker/launch/launch_services.hpp"
#include "actors/worker/project/project_record.hpp"
#include "actors/worker/project/trusted_project.hpp"

namespace troupe {

// Gives the attempt its set-up layer, or has it wait for one. `changed` are the paths at which its
// files differ from the trusted project. The launch calls this again whenever a build has ended.
LaunchStep<Done> attach_setup(LaunchContext& context, const TrustedProject& project,
                              const layers::Paths& changed, ProjectRecord& record,
                              const LaunchServices& services);

// Stops the builds of an attempt that has ended. Returns the folder of one that is still at work.
std::optional<std::filesystem::path> stop_builds(const AttemptFolder& attempt,
                                                 const ProjectRecord& record,
                                                 const KeeperServices& services);

}  // namespace troupe
