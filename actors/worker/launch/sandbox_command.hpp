#pragma once

#include <string>

#include "actors/worker/launch/job_layout.hpp"
#include "drivers/keeper/keeper_protocol.hpp"

namespace troupe {

// Returns the variable by which an attempt's processes are found once their keeper is gone.
std::string orphan_mark(const AttemptFolder& folder);

// Builds the sandbox, and makes the plan start its worker inside it.
Result<Done> wrap_in_sandbox(KeeperPlan& plan, const JobSandbox& sandbox);

}  // namespace troupe
