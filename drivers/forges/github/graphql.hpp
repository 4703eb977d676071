#pragma once

#include <functional>
#include <string_view>

#include "drivers/forges/rest.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::github {

// Returns the variables `owner`, `name` and `number`.
Json variables_for(const Subject& subject);

// Sends a query or a mutation, and shows the answer's `data` to `visit`. An answer that lists an
// error is a failure, whatever its status and its data are.
ForgeResult<Done> ask_graphql(Rest rest, std::string_view query, const Json& variables,
                              const std::function<void(const Field&)>& visit);

}  // namespace troupe::forges::github
