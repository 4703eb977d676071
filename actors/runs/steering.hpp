#pragma once

#include <string>

#include "actors/runs/family_update.hpp"

// These rules say how a person's words reach a run: as a message, or as a continuation.
namespace troupe::runs {

// Returns the run that a message for this one goes to. For a root that has completed, that is the
// child or the repair that is at work.
Result<RunId> listener_for(FamilyUpdate& update, const RunId& id);

// Returns the number of the run's new message. `summary` is what the timeline shows of it.
int add_message(FamilyUpdate& update, const RunId& id, const std::string& summary);

void note_messages_given(FamilyUpdate& update, const AttemptId& attempt, int up_to);

// Closes any question of the root, and gives its lost attempts up.
Result<Done> hand_over(FamilyUpdate& update, const RunId& continuation);

// Returns whether a comment that would start `wanted` is a message to the open run instead.
bool is_steered_by(const RunRecord& open, const NewRun& as_stored, const NewRun& wanted);

// Tells whether the run is of a kind that takes messages.
bool can_listen(const NewRun& as_stored);

}  // namespace troupe::runs
