#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::azure {

// Returns the offset just past the line's last character. Azure counts UTF-16 units, from 1.
std::size_t end_offset(std::string_view file, int line);

// Returns, for each remark, the members of a new thread that put it on its lines.
ForgeResult<std::vector<Json>> anchors_of(const Project& project, const Subject& pull,
                                          const NewReview& review);

}  // namespace troupe::forges::azure
