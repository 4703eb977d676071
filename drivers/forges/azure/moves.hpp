#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "drivers/forges/azure/organisation.hpp"

// Azure redirects neither from a repository's old name nor from a work item's old project.
namespace troupe::forges::azure {

// RepositoryIds finds a renamed repository by the id that it had under the old name.
class RepositoryIds {
 public:
  // Returns the project with the names that the repository has now, and remembers its id.
  ForgeResult<Project> locate(const Project& project);

  // Returns the same, but is `absent` without a call unless the repository was located before.
  ForgeResult<Project> after_rename(const Project& project);

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> ids_;
};

// Returns the project to which a work item has been moved from this one, or else is `absent`.
ForgeResult<Project> after_move(const Project& project, const Subject& work_item);

// Does the job. If that finds nothing, it is done again in the place that `find_again` returns.
template <class Job, class Find>
auto here_or_moved(const Project& project, Job job, Find find_again) {
  auto outcome = job(project);
  if (outcome || outcome.error().kind != ForgeError::Kind::absent) {
    return outcome;
  }
  const auto moved = find_again(project);
  return moved || moved.error().kind == ForgeError::Kind::transient ? moved.and_then(job) : outcome;
}

}  // namespace troupe::forges::azure
