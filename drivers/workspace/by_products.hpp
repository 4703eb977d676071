#pragma once

#include "drivers/workspace/view.hpp"

namespace troupe::layers {

// Shows the ignored files as the base's job left them, and notes in the origin that they never
// arrive. Leaves `fixed` alone, like the usual protected names. A settled base has none.
Result<Done> carry_by_products(const LayerFolder& base, const Findings& findings,
                               const Paths& fixed, Origin& origin, View& view);

}  // namespace troupe::layers
