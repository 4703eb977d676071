#pragma once

#include <cstdint>

namespace troupe {

enum class NodeMode : std::uint8_t {
  service,
  // A command started the node. It fires no trigger, ends when idle, and yields to a service.
  on_demand,
};

}  // namespace troupe
