#pragma once

#include "actors/worker/project/recipes.hpp"
#include "drivers/agents/launch_context.hpp"
#include "drivers/workspace/place.hpp"

namespace troupe {

// A TrustedProject is a run's project as its owners have it: the default branch of a repository, or
// a user's folder without those changes of jobs that are not committed.
struct TrustedProject {
  std::string digest;  // This names the repository or the folder.
  std::string commit;  // Only a repository has this, which is the default branch's.
  ProjectCommand setup;
  ProjectCommand check;
  std::string key_digest;   // This stands for the paths and contents of the set-up's key files.
  layers::Paths differing;  // The run's checkout or folder has something else at these paths.
  std::map<std::string, layers::Side> before_jobs;  // A folder is trusted with these put back.
};

Result<TrustedProject> read_trusted_project(const LaunchContext& context,
                                            const std::set<std::filesystem::path>& hidden);

// Returns a digest of the image, or of the host's compilers, interpreters and package managers.
Checked<std::string> toolchain_digest(const LaunchContext& context);

// Puts a folder's view back to `before_jobs`.
ViewEdit undoing_jobs(const TrustedProject& project);

// Gives the view the command's own script, if it has one, whatever a job has made of that.
ViewEdit restoring_script(const ProjectCommand& command);

}  // namespace troupe
