#pragma once

#include "drivers/posix/child.hpp"

namespace troupe {

// Does what bubblewrap does for the runner and Podman does not: makes it end with its keeper, and
// sets the job's variables, over the image's. Then finds the worker's program in the image.
Result<Done> start_in_container(Program& worker);

}  // namespace troupe
