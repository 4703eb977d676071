#pragma once

#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// Azure notes each vote, reactivation and publication of a pull request in a thread of its own.
namespace troupe::forges::azure {

// Returns each vote as a review without a text, oldest first.
ForgeResult<std::vector<Review>> list_votes(const Project& project, const Subject& pull);

// Finds out what an update of a pull request was, and who made it. The event stays without an actor
// if it was none of a push, a vote, a reactivation and a publication.
ForgeResult<ForgeEvent> explain_update(const Project& project, ForgeEvent event);

}  // namespace troupe::forges::azure
