#pragma once

#include <optional>

#include "config/document/value.hpp"
#include "messages/network.hpp"

namespace troupe::reading {

// Reads `open`, `none`, `public` or a list of hosts. It behaves like the readers in scalars.hpp.
std::optional<Network> as_network(const Value& value);

}  // namespace troupe::reading
