#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

// Reads what a job without a sandbox has done in the checkout itself. Returns nothing if no job has
// begun there.
Result<std::optional<layers::Findings>> read_unsandboxed_work(Draft& draft);

}  // namespace troupe::repositories
