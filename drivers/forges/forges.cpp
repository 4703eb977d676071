#include "drivers/forges/drivers.hpp"

namespace troupe::forges {

const Driver& driver_of(ForgeKind kind) {
  switch (kind) {
    case ForgeKind::azure: return azure::driver;
    case ForgeKind::forgejo: return forgejo::driver;
    case ForgeKind::gitlab: return gitlab::driver;
    case ForgeKind::github: break;
  }
  return github::driver;
}

}  // namespace troupe::forges
