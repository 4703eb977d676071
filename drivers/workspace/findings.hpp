#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Compares the job's view with the origin, and puts both sides of each change in the layer's
// contents. No process of the job may be left.
Result<Findings> find_changes(const LayerFolder& layer, const Origin& origin);

// Where a file's earlier contents could not be had, takes them from the folder if it is back there
// with its old size and time.
Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings);

}  // namespace troupe::layers
