#pragma once

#include <optional>
#include <string>

#include "config/config.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Gives a root run its id, and settles what admission needs to know about it.
NewRun new_run(RunSpec spec, Origin origin, std::optional<std::string> key, const Config& config);

// Returns the spec for a further run of the family. It has the parent's settings, but not its work.
RunSpec inherited_spec(const ParentRun& parent);
NewRun new_member(const ParentRun& parent, Role role, RunSpec spec, const std::string& name,
                  const Config& config);

}  // namespace troupe
