#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/cluster.hpp"
#include "messages/store_views.hpp"

// The members of a cluster, their leases, and the work that belongs to each.
namespace troupe {

std::vector<NodeLease> load_leases(Transaction& tx);
LostNodes load_lost_nodes(Transaction& tx);
std::optional<std::string> load_boot_id(Transaction& tx, const std::string& node);

// Returns whether this node's name belongs to a node with another identity.
bool is_name_taken(Transaction& tx, const std::string& identity);

// Returns whether some node has this name or label.
bool is_placement_known(Transaction& tx, const std::string& placement);

// Returns the labels in the form that `NodeLease::labels` has.
std::string stored_labels(const NodeDescription& facts);

// Saves this node as not lost, with a lease that starts now by the database's clock.
void save_lease(Transaction& tx, const RenewLease& renewal);
void save_placements(Transaction& tx, const NodeDescription& facts);
void save_as_lost(Transaction& tx, const std::string& node);

// Returns false if no node has that name.
bool save_draining(Transaction& tx, const std::string& node, bool draining);

// Gives this node all that is stored under the old name, and deletes that name.
void rename_node(Transaction& tx, const std::string& old_name);

// Gives this node that node's pending deliveries, its notifications and its publications.
void move_duties_from(Transaction& tx, const std::string& node);

// Erases the boot of this node's unfinished attempts, so that each looks like one from before a
// reboot, and none is started again.
void erase_boot_ids(Transaction& tx);

// Returns the roots of the families that are open, or have unsettled changes or a lost attempt, on
// this node.
std::vector<RunId> families_with_work_here(Transaction& tx);

// Returns the roots of the families that have unsettled changes on a lost node.
std::vector<RunId> families_with_stranded_changes(Transaction& tx);

}  // namespace troupe
