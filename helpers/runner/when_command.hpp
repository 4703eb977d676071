#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/keeper/runner_orders.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "messages/evidence.hpp"

namespace troupe {

// Runs the command in a run's `when` with the worker's variables, and kills whatever it leaves
// running. After exit 0 this writes the command's output for the job, and returns nothing.
std::optional<WhenStop> run_when_command(const WhenPlan& order, const std::vector<std::string>& env,
                                         const SecretMask& mask);

}  // namespace troupe
