#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A layer whose job has ended, which nobody else can settle meanwhile.
struct EndedLayer {
  Fd lock;
  std::optional<Findings> findings;  // None if the layer is missing or half made.
};

// The first call compares the job's view with the origin, and puts both sides of each change in the
// layer's contents. No process of the job may be left.
Result<EndedLayer> open_ended_layer(const LayerFolder& layer);

}  // namespace troupe::layers
