#include <array>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

#define FORGE(folder, name)   \
  namespace folder {          \
  extern const Driver driver; \
  }
#include "builtin_forges.inc"
#undef FORGE

const Driver& driver_of(ForgeKind kind) {
#define FORGE(folder, name) &folder::driver,
  static constexpr std::array all{
#include "builtin_forges.inc"
  };
#undef FORGE
  return *all.at(static_cast<std::size_t>(kind));
}

}  // namespace troupe::forges
