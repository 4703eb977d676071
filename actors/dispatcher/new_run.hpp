#pragma once

#include <optional>
#include <string>

#include "config/registry.hpp"
#include "messages/run.hpp"

namespace troupe {

// Gives a run its id, and settles what admission needs to know about it.
NewRun new_run(RunSpec spec, Origin origin, std::optional<std::string> key,
               const DriverRegistry& drivers);

}  // namespace troupe
