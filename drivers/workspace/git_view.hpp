#pragma once

#include "drivers/workspace/survey.hpp"

namespace troupe::layers {

// Gives the job git folders of its own, at the places of the user's. Refs, index and config are
// copies, so that the user's commits during the run are not taken for the job's.
Result<std::vector<SandboxMount>> create_git_view(Survey& survey);

}  // namespace troupe::layers
