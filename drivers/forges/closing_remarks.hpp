#pragma once

#include <cstdint>
#include <vector>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

// Returns what people with write access said on a pull request that has ended: the last 10 of
// their comments and reviews, oldest first, each cut to 4 KiB. Bots and Troupe's own comments are
// left out. Only the 30 people who wrote last are looked up, and any others are left out too.
ForgeResult<std::vector<Comment>> closing_remarks(Api& api, const RepositoryRef& repository,
                                                  std::int64_t number);

}  // namespace troupe::forges
