#pragma once

#include <optional>
#include <string>

#include "drivers/json.hpp"

// Each names the first such feature that a request asks for.
namespace troupe::gateway {

// What the provider would run or fetch itself, and so is a way onto the network.
std::optional<std::string> find_provider_tool(const Json& request);

// What would cost more than the reply's usage at the model's price.
std::optional<std::string> find_unmetered_feature(const Json& request);

}  // namespace troupe::gateway
