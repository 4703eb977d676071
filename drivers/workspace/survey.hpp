#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

struct Survey {
  Origin origin;
  Paths links;
  std::vector<fs::path> run_by_git;  // Hooks, and files that a config includes.
  // By work tree, the tracked files that a job will not see. Each ends with a NUL.
  std::map<fs::path, std::string> unshown;
  bool foreign = false;  // Something has an owner or group that a sandbox does not map.
};

// Notes the state of all that a job's changes could reach. Reads only the files of which git has no
// copy, and enters neither git's folders nor ignored ones.
Result<Survey> survey_folder(const LayerRequest& request);

}  // namespace troupe::layers
