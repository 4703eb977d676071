#include "messages/forge.hpp"

#include <array>

namespace troupe {

std::span<const Named<ForgeType>> names(ForgeType /*tag*/) {
  static constexpr auto table = [] {
    std::uint8_t next = 0;
#define FORGE(folder, name) Named<ForgeType>{ForgeType{next++}, name},
    return std::array{
#include "builtin_forges.inc"
    };
#undef FORGE
  }();
  return table;
}

}  // namespace troupe
