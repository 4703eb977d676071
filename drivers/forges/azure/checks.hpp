#pragma once

#include <set>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// CI is the builds of Azure Pipelines, and the statuses that other services set.
namespace troupe::forges::azure {

struct BuildChecks {
  std::vector<CiCheck> checks;
  std::set<std::string> builds;  // These are the ids of all of the commit's builds.
};

// Returns the latest build of each pipeline and branch. A failed one has a check for each failed
// job.
ForgeResult<BuildChecks> build_checks(const Project& project, const std::string& commit);
ForgeResult<std::string> read_build_log(const Project& project, const std::string& log_id);

// Adds to the builds the statuses of the commit, and of the pull requests whose head it is.
ForgeResult<std::vector<CiCheck>> list_checks(const Project& project,
                                              const RepositoryRef& repository,
                                              const std::string& commit);

ForgeResult<Done> post_status(const Project& project, const Subject& pull,
                              const CommitStatus& status);

}  // namespace troupe::forges::azure
