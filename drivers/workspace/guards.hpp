#pragma once

#include "drivers/workspace/survey.hpp"

// These functions find the paths that are protected in this folder alone, and add them to the
// origin's `guarded`.
namespace troupe::layers {

// Protects all instruction files, and drops `allowChanges`, so that a reviewer takes no
// instructions from the work that it judges.
void guard_reviewer(Survey& survey, const Findings& base);

// Protects the paths that the request names, what git would run, and the targets of protected
// links.
void guard_paths(Survey& survey);

}  // namespace troupe::layers
