#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Puts the base's work in the views of a new layer, and sets the origin back to before the family
// began wherever that work has changed something. So the layer's findings will be the family's.
Result<Done> inherit(const LayerFolder& base, const Findings& findings, Origin& origin);

}  // namespace troupe::layers
