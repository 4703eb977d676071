#pragma once

#include <string>

#include "actors/runs/family_update.hpp"

// What a person can do to a stored run. A command that is refused changes nothing.
namespace troupe::runs {

// Ends a run that has no worker, and asks for the worker of any other to be stopped. The root of an
// open family takes the family with it. With `on_demand`, a node that a command started may
// publish the end of a hosted root, which would otherwise hold up its rule until a service runs.
Result<Done> cancel(FamilyUpdate& update, const RunId& id, bool on_demand = false,
                    const std::string& cause = "");

// Has the run's lost attempts stopped if their nodes come back. Returns whether there was one.
bool supersede_lost_attempts(StoredRun& run);

// Queues a root that ended without success for a new round of attempts, which counts as no start.
Result<Done> retry_by_hand(FamilyUpdate& update, const RunId& id, ChangeState changes,
                           bool on_demand);

}  // namespace troupe::runs
