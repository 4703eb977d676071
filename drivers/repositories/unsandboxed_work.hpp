#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

// What a job without a sandbox has done in the checkout itself. None if no job has begun there.
Result<std::optional<layers::Findings>> read_unsandboxed_work(Draft& draft);

}  // namespace troupe::repositories
