#pragma once

#include "drivers/workspace/survey.hpp"

// Which paths are protected in this folder alone. Both add to the origin's `guarded`.
namespace troupe::layers {

// A reviewer takes no instructions from the work that it judges, and no exception holds for it.
void guard_reviewer(Survey& survey, const Findings& base);

// Those that the request names, what git would run, and where protected links lead.
void guard_paths(Survey& survey);

}  // namespace troupe::layers
