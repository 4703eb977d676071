#pragma once

#include <string>
#include <vector>

#include "actors/runs/family_update.hpp"
#include "messages/store_views.hpp"

// A run in the queue: its place, its holds and its claim. The dispatcher chooses which run starts.
namespace troupe::runs {

// Returns the runs as admission sees them, in the order of the queue.
std::vector<Candidate> in_queue_order(std::vector<QueuedRun> queued);

// Holds a root that has yet to begin. A retry and a family's later run wait as they are, since only
// a queued run keeps its order and its node.
void hold(FamilyUpdate& update, const Hold& wanted);

// Queues a held run again. In a cluster, a hold that is about one machine stays until some node
// starts the run, or that machine and the others would hold and release it in turns.
void release(FamilyUpdate& update, const RunId& id);

// Opens the run's next attempt on the named node.
void claim(FamilyUpdate& update, const RunId& id, const std::string& node_name,
           const std::string& boot_id);

// Fails if `dispatch.perHour` allows no further run.
Result<Done> check_dispatch_limit(int dispatched_within_the_hour, int per_hour);

}  // namespace troupe::runs
