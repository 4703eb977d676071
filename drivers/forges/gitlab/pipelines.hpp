#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// A pipeline tests either a commit itself, or its merge with a merge request's target branch.
namespace troupe::forges::gitlab {

struct Pipeline {
  std::int64_t id = 0;
  std::string commit;
  std::string ref;
  std::string status;
};

Pipeline read_pipeline(const Field& pipeline);

// Returns the ten newest pipelines that test the commit, newest first, without their children.
ForgeResult<std::vector<Pipeline>> pipelines_for(const Rest& rest, const RepositoryRef& project,
                                                 const std::string& commit);

// Makes a `ci` event of a merge request name the branch's commit that was tested, and no subject.
ForgeResult<ForgeEvent> with_tested_commit(const Rest& rest, ForgeEvent event);

ForgeResult<Done> post_status(const Rest& rest, const Subject& pull, const CommitStatus& status);

}  // namespace troupe::forges::gitlab
