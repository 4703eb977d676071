#pragma once

#include <memory>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

// Once the forge has told one call to wait, all calls fail without reaching it until that time is
// over. A limit is the token's and not one run's, and GitHub bans those who carry on.
std::unique_ptr<Api> with_rate_limit(std::unique_ptr<Api> api);

}  // namespace troupe::forges
