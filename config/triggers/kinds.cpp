#include <array>

#include "config/triggers/kind.hpp"

namespace troupe {

namespace triggers {
#define KIND(function, name) TriggerKind function();
#include "trigger_kinds.inc"
#undef KIND
}  // namespace triggers

std::span<const TriggerKind> trigger_kinds() {
  static const std::array all{
#define KIND(function, name) triggers::function(),
#include "trigger_kinds.inc"  // NOLINT(readability-duplicate-include)
#undef KIND
  };
  return all;
}

}  // namespace troupe
