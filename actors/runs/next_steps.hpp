#pragma once

#include <optional>
#include <vector>

#include "actors/runs/family_update.hpp"
#include "messages/inbox.hpp"

// These rules say whether a run needs a person, and what a person can do with it.
namespace troupe::runs {

// Returns the run's item without its actions, or nothing if the run needs nobody.
std::optional<InboxItem> inbox_item_for(const RunRecord& run);

// Only what has ended without a question can be dismissed, since the rest would wait for good.
Result<Done> check_dismissible(const RunRecord& run);

// Tries the rule of each action on a copy of the family. The most fitting action comes first.
std::vector<RunAction> possible_actions(const FamilyUpdate& family, const RunRecord& run,
                                        const NewRun& as_stored);

}  // namespace troupe::runs
