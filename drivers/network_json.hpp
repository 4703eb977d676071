#pragma once

#include "drivers/json.hpp"
#include "messages/network.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Network, open, any_public, hosts, private_hosts)

}  // namespace troupe
