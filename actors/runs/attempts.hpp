#pragma once

#include <span>

#include "actors/runs/family_update.hpp"

// The life of an attempt, from its start to its verdict. A message about an attempt may come twice
// or too late, and then changes nothing.
namespace troupe::runs {

void note_started(FamilyUpdate& update, const NoteStarted& note);
void note_progress(FamilyUpdate& update, const NoteProgress& note);
Event journal_entry_for(const NoteSetup& note);
void await_person(FamilyUpdate& update, const AttemptId& id);

// Records the first verdict of an attempt and settles its cost. Its run then ends or is retried.
void finish_attempt(FamilyUpdate& update, const FinishAttempt& finish);

// Records the verdict of an open attempt, and ends or retries its run, but books nothing.
void conclude_attempt(FamilyUpdate& update, const FinishAttempt& finish);

// Cancels the run of an attempt that has no worker to stop.
void cancel_attempt(FamilyUpdate& update, const AttemptId& id);

// Sets what the job has used of its limits. A run other than the root has its own limit on turns,
// and shares the other limits with its family.
void count_earlier_use(Assignment& job, std::span<const AttemptRecord> attempts,
                       const std::optional<Usage>& family_usage);

}  // namespace troupe::runs
