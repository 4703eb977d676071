#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Replays the base layer's changes in a new layer's view. Wherever they changed something, the
// origin is set back to before the family began, so the new layer's findings cover the whole
// family.
Result<Done> inherit(const LayerFolder& base, const Findings& findings, Origin& origin);

}  // namespace troupe::layers
