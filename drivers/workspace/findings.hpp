#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/change_policy.hpp"

// The one way in which a job's result is read, for a folder and for a forge.
namespace troupe::layers {

// A layer whose job has ended, which nobody else can settle meanwhile.
struct EndedLayer {
  Fd lock;
  std::optional<Findings> findings;  // None if the layer is missing or half made.
};

// The first call compares the job's view with the origin, puts both sides of each change in the
// layer's contents, and frees the view. No process of the job may be left.
Result<EndedLayer> open_ended_layer(const LayerFolder& layer);

// Reads a folder that was edited in place. The contents go to the origin's layer.
Result<Findings> find_changes(const Origin& origin);

ChangePolicy policy_for(const LayerRequest& request, Paths guarded, Paths hidden);

}  // namespace troupe::layers
