#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/cluster.hpp"
#include "messages/store_views.hpp"

// When a node may join its cluster, and when the others give it up.
namespace troupe::runs {

// What the renewal of a lease has to do besides extending it.
struct Renewal {
  bool replaces_a_node = false;           // The name belonged to a node with another state folder.
  std::vector<std::string> former_names;  // The node's work is still stored under these names.
  bool updates_placements = false;
  bool joins = false;  // The node is new, or had been given up.
};

// Fails if the node's name or its state folder belongs to another node whose lease is not over.
Result<Renewal> plan_renewal(std::span<const NodeLease> leases, const std::string& node,
                             const std::string& identity, const std::string& labels);

// After an outage of the database every lease is over. So a node gives another up only once it has
// itself been steady for the length of that one's lease.
std::vector<std::string> nodes_to_give_up(std::span<const NodeLease> leases,
                                          const std::string& node);

// `sharers` are the other live nodes that have the member's certificate.
Result<Done> check_removal(const Member& member, const std::string& acting_node,
                           std::span<const std::string> sharers);

}  // namespace troupe::runs
