#pragma once

#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// These functions make reviews and events of what people have done to a pull request.
namespace troupe::forges::azure {

// Returns each vote as a review without a text, oldest first.
ForgeResult<std::vector<Review>> list_votes(const Project& project, const Subject& pull);

// Finds out what an update of a pull request was, and who made it. The event stays without an actor
// if it was none of a push, a vote, a reactivation and a publication.
ForgeResult<ForgeEvent> explain_update(const Project& project, ForgeEvent event);

}  // namespace troupe::forges::azure
