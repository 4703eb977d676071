#pragma once

#include <optional>
#include <string>

#include "drivers/json.hpp"

// Each function returns the name of the first such feature that a request asks for.
namespace troupe::gateway {

// Finds what the provider would run or fetch itself, which would give the job a way onto the
// network.
std::optional<std::string> find_provider_tool(const Json& request);

// Finds what would cost more than the reply's usage at the model's price.
std::optional<std::string> find_unmetered_feature(const Json& request);

}  // namespace troupe::gateway
