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

// A node that drains, or whose lease has run out, has no placement and so takes no root.
std::vector<std::string> load_open_placements(Transaction& tx);

std::vector<QueuedRun> load_held_roots(Transaction& tx, bool on_demand_only);
std::vector<QueuedRun> load_retries_with_folder(Transaction& tx, bool on_demand_only);
std::vector<QueuedRun> load_roots_without_folder(Transaction& tx, bool on_demand_only,
                                                 const std::string& placement, WorkerKind kind,
                                                 int limit);

// Lines are explained in queue_heads.hpp.
struct QueueLine {
  std::string name;
  std::string repository;
  bool needs_slot = true;
};

// Loads the lines that this node may take from, and a line's heads. Both come oldest first.
std::vector<QueueLine> load_lines(Transaction& tx, bool on_demand_only);
std::vector<QueuedRun> load_heads(Transaction& tx, const QueueLine& line, int limit);

// Returns whether that is a change.
bool save_paused(Transaction& tx, bool paused);

}  // namespace troupe
