#pragma once

#include "actors/runs/family_update.hpp"

// These rules end work without hearing from its workers.
namespace troupe::runs {

// Runs that wait end with the verdict. An attempt that is running ends as `unknown_exit`, with the
// verdict's reason.
void end_whole_family(FamilyUpdate& update, const Verdict& verdict);

// The store has been restored, so the family's work may have been done since. Nothing more of it
// starts or is applied until a person asks.
void set_aside_after_restore(FamilyUpdate& update);

}  // namespace troupe::runs
