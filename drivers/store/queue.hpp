#pragma once

#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/store_requests.hpp"
#include "messages/store_views.hpp"

// Loads the head of the queue. None of these statements gets slower as the queue grows.
namespace troupe {

// Loads what is running and which workspaces are taken. The view has no candidates yet.
QueueView load_occupancy(Transaction& tx);

// Loads the next run of each open family of this node.
std::vector<QueuedRun> load_next_members(Transaction& tx, bool on_demand_only);

// Loads the first root for each folder, the held roots, and as many roots without a folder as could
// start. A node that drains, or whose lease has run out, gets none.
std::vector<QueuedRun> load_waiting_roots(Transaction& tx, bool on_demand_only, int free_slots);

// Returns whether that is a change.
bool save_paused(Transaction& tx, bool paused);

}  // namespace troupe
