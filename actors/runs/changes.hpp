#pragma once

#include "actors/runs/family_update.hpp"

// What is to happen to a run's changes, and what did happen to them.
namespace troupe::runs {

// Hands the run's changes to a publisher. A run without a layer has none, but a forge has to be
// told of every end, and the family holds its subject until then.
void intend_changes(FamilyUpdate& update, StoredRun& run, ChangeIntent intent);

// Records what became of the run's changes.
void settle_changes(FamilyUpdate& update, StoredRun& run, const Changes& changes);

// Takes a publisher's result, unless the run has been given another intent or layer since.
void note_settled(FamilyUpdate& update, const NoteSettled& note);

// Carries out `troupe apply` and `troupe undo`.
Result<Done> move_changes(FamilyUpdate& update, const RunRecord& run, const MoveChanges& request);

}  // namespace troupe::runs
