#pragma once

#include "drivers/workspace/view.hpp"

// By-products are the ignored files that a job made, changed or deleted. They are never applied,
// but the next run of the family sees them.
namespace troupe::layers {

// Moves the by-products out of the view. `dropped` are the changes that are not in `selected`.
Result<Done> set_by_products_aside(const Origin& origin, const ChangeSet& dropped,
                                   const ChangeSet& selected);

// Puts the base's by-products in the view, and records them in the origin. Skips the paths in
// `fixed` and the usual protected names. A base that was settled has no by-products.
Result<Done> carry_by_products(const LayerFolder& base, const Findings& findings,
                               const Paths& fixed, Origin& origin, View& view);

}  // namespace troupe::layers
