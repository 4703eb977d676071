#include "config/forge_terms.hpp"

#include <array>

namespace troupe {

#define FORGE(folder, name)      \
  namespace forges::folder {     \
  extern const ForgeTerms terms; \
  }
#include "builtin_forges.inc"
#undef FORGE

const ForgeTerms& terms_of(ForgeType kind) {
#define FORGE(folder, name) &forges::folder::terms,
  static constexpr std::array all{
#include "builtin_forges.inc"
  };
#undef FORGE
  return *all.at(static_cast<std::size_t>(kind));
}

}  // namespace troupe
