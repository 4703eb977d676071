#pragma once

#include <string>
#include <vector>

#include "drivers/keeper/runner_orders.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Deletes the files that hold one of the secrets in any usual encoding, and lists them. The runner
// does this, since only it is sure to know the very values that the set-up had.
Result<Done> sweep_secrets(const SecretSweep& sweep, const std::vector<std::string>& secrets);

}  // namespace troupe
