#pragma once

#include "drivers/workspace/folder_copy.hpp"
#include "drivers/workspace/surveyed_repository.hpp"

namespace troupe::layers {

struct Survey {
  Origin origin;
  Paths links;
  std::vector<fs::path> run_by_git;  // These are hooks, and files that a config includes.
  std::map<fs::path, SurveyedRepository> repositories;  // The key is the repository's top folder.
};

// Records the state of all that a job's changes could reach, and makes the layer's view equal to
// it. It reads only the files that have changed since the cached copy, or that git has no copy of.
Result<Survey> survey_and_copy(const LayerRequest& request);

// Surveys a folder that jobs edit in place, and makes no view. It enters no ignored folder.
Result<Survey> survey_in_place(const LayerRequest& request);

}  // namespace troupe::layers
