#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "messages/publication.hpp"

// These rules say which of a family's actions are carried out, and what its commit status is.
namespace troupe {

struct DueAction {
  std::string file;
  Action action;
};

// Returns the actions that take calls of their own, in their order. All changes of labels become
// one, since Troupe can tell only one event for each label from a person's.
std::vector<DueAction> due_actions(const Publication& publication);

// Returns the title and the body that the family has last asked for.
std::optional<PullRequestAction> wanted_description(const Publication& publication);

// Says why no action may be carried out, if that is so. A reply must not tell of work that nobody
// can see.
std::optional<std::string> why_no_actions(const Publication& publication, const Shipment& shipment);

// Tells whether the changes have been pushed to the very pull request that the run is about.
bool has_pushed_to_subject(const Shipment& shipment);

// Returns the labels that really change. Those to remove are spelled as the item has them.
LabelEdit label_edit(const Item& item, const LabelsAction& wanted);

// Returns the status for a family that has ended, without its commit.
forges::CommitStatus final_status(const Publication& publication, const ActionProgress& progress);

}  // namespace troupe
