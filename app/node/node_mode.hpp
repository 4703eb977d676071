#pragma once

#include <cstdint>

namespace troupe {

enum class NodeMode : std::uint8_t {
  service,
  on_demand,  // Started by a command: fires no trigger, ends when idle, gives way to a service.
};

}  // namespace troupe
