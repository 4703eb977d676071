#pragma once

#include "actors/runs/family_update.hpp"
#include "messages/cluster.hpp"
#include "messages/store_views.hpp"

// What becomes of a family when its node is given up, comes back, or is replaced.
namespace troupe::runs {

// Records a running attempt as lost, unless its node is back. The attempt keeps the family's
// reservation, since it may still be spending, so a retry has to find room for one of its own.
void lose_attempt(FamilyUpdate& update, const LoseAttempt& loss, const LostNodes& lost_nodes);

// Changes that are only to be kept need no work, so they need not wait for their lost node.
void keep_stranded_changes(FamilyUpdate& update, const LostNodes& lost_nodes);

// What has happened to a family while its node was away.
struct Absence {
  bool later_run_began = false;  // Another run on the same issue began.
  bool applied_by_hand = false;  // A person has asked for the family's changes to be published.
};

// Gives the acting node, which had been given up, its work back, unless something superseded it.
void take_back(FamilyUpdate& update, const Absence& absence);

// Ends the work of a replaced node. The acting node has that node's name, but none of its files.
void write_off(FamilyUpdate& update);

// Ends a family that waits for a node which will never come back.
void end_work_for_removed(FamilyUpdate& update, const std::string& node);

}  // namespace troupe::runs
