#pragma once

#include "drivers/workspace/view.hpp"

// By-products are the ignored files that a job made, changed or deleted. They never arrive, but the
// next run of its family sees them.
namespace troupe::layers {

// Moves them out of the view. `dropped` are the changes that are not among those `selected`.
Result<Done> set_by_products_aside(const Origin& origin, const ChangeSet& dropped,
                                   const ChangeSet& selected);

// Shows the base's by-products, and notes them in the origin. Leaves `fixed` alone, like the usual
// protected names. A settled base has none.
Result<Done> carry_by_products(const LayerFolder& base, const Findings& findings,
                               const Paths& fixed, Origin& origin, View& view);

}  // namespace troupe::layers
