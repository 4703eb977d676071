#pragma once

#include "drivers/runtime/launch.hpp"

namespace troupe {

// Tells pi its provider, its standing instructions and its extensions.
Checked<Done> prepare_pi(const Briefing& briefing, WorkerCommand& command, Material& material);

}  // namespace troupe
