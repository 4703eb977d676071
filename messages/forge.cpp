#include "messages/forge.hpp"

#include <array>

namespace troupe {

std::span<const Named<ForgeKind>> names(ForgeKind /*tag*/) {
  static constexpr auto table = [] {
    std::uint8_t next = 0;
#define FORGE(folder, name) Named<ForgeKind>{ForgeKind{next++}, name},
    return std::array{
#include "builtin_forges.inc"
    };
#undef FORGE
  }();
  return table;
}

}  // namespace troupe
