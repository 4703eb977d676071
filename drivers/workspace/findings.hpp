#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/change_policy.hpp"

// A job's result is always read through these functions, for a folder and for a forge alike.
namespace troupe::layers {

// An EndedLayer locks a layer whose job has ended, so that nobody else settles it meanwhile.
struct EndedLayer {
  Fd lock;
  std::optional<Findings> findings;  // A missing or incomplete layer has no findings.
};

// The first call compares the job's view with the origin, puts both sides of each change in the
// layer's contents, and frees the view. No process of the job may be left.
Result<EndedLayer> open_ended_layer(const LayerFolder& layer);

// Finds the changes in a folder that was edited in place, and archives them in the origin's layer.
Result<Findings> find_changes(const Origin& origin);

ChangePolicy policy_for(const LayerRequest& request, Paths guarded, Paths hidden);

}  // namespace troupe::layers
