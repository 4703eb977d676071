#pragma once

#include <optional>

#include "drivers/agents/model_access.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {

// Tells pi its provider, its standing instructions and its extensions.
Checked<Done> prepare_pi(const Briefing& briefing, const std::optional<ModelAccess>& access,
                         WorkerCommand& command, Material& material);

}  // namespace troupe
