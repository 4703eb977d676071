#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

// Returns the jobs of the commit's pipelines and their children, and the statuses of other CI. Of
// those with one name, only the newest pipeline's counts.
ForgeResult<std::vector<CiCheck>> list_checks(const Rest& rest, const RepositoryRef& project,
                                              const std::string& commit);

// Returns the log without its colours and the marks of its sections.
ForgeResult<std::string> read_job_log(const Rest& rest, const RepositoryRef& project,
                                      const CiCheck& check);

}  // namespace troupe::forges::gitlab
