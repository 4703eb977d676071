#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/cluster.hpp"
#include "messages/store_views.hpp"

// The members of a cluster, their leases, and the work that belongs to each.
namespace troupe {

// Loads the leases that concern a renewal: its own, and those that are over.
std::vector<NodeLease> load_leases(Transaction& tx, const std::string& identity);
LostNodes load_lost_nodes(Transaction& tx);
std::vector<std::string> load_node_names(Transaction& tx);
std::optional<std::string> load_boot_id(Transaction& tx, const std::string& node);

// Says so if this node's name belongs to a node with another identity, or if it has been removed.
std::optional<std::string> why_shut_out(Transaction& tx, const std::string& identity);

// Says whether a node with this identity or this certificate has been removed.
bool was_removed(Transaction& tx, const std::string& identity, const std::string& certificate);

std::vector<std::string> load_removed_nodes(Transaction& tx);
std::vector<std::string> nodes_with_certificate_of(Transaction& tx, const std::string& node);
void save_as_removed(Transaction& tx, const std::string& node);

// Returns whether some node has this name or label.
bool is_placement_known(Transaction& tx, const std::string& placement);

// Returns the labels in the form that `NodeLease::labels` has.
std::string stored_labels(const NodeDescription& facts);

// Saves this node as not lost, with a lease that starts now by the database's clock. By
// itself, that takes no turn.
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

// Returns the roots of the families that cannot end without that node.
std::vector<RunId> families_waiting_for(Transaction& tx, const std::string& node);

// A node that has been given up may still receive a delivery before it is gone for good.
std::vector<std::string> lost_nodes_with_deliveries(Transaction& tx);

// Returns the roots of the families that have unsettled changes on a lost node.
std::vector<RunId> families_with_stranded_changes(Transaction& tx);

}  // namespace troupe
