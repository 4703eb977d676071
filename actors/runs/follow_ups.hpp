#pragma once

#include "actors/runs/family_update.hpp"

// How the results of the outbox chainer and of the loop executor move a family on. Each rule
// clears the follow-up that it answers, so a result that is sent twice counts once.
namespace troupe::runs {

void note_outbox(FamilyUpdate& update, const NoteOutbox& note);
void advance_loop(FamilyUpdate& update, const AdvanceLoop& step);
void set_aside(FamilyUpdate& update, const SetAside& request);

}  // namespace troupe::runs
