#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Compares the job's view with the origin, and puts both sides of each change in the layer's
// contents. No process of the job may be left.
Result<Findings> find_changes(const LayerFolder& layer, const Origin& origin);

}  // namespace troupe::layers
