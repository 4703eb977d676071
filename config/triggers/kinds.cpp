#include <array>

#include "config/triggers/kind.hpp"

namespace troupe {

namespace triggers {
#define KIND(name) TriggerKind name();
#include "trigger_kinds.inc"
#undef KIND
}  // namespace triggers

std::span<const TriggerKind> trigger_kinds() {
  static const std::array all{
#define KIND(name) triggers::name(),
#include "trigger_kinds.inc"  // NOLINT(readability-duplicate-include)
#undef KIND
  };
  return all;
}

}  // namespace troupe
