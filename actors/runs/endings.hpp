#pragma once

#include <optional>
#include <string>

#include "actors/runs/family_update.hpp"

// What follows from the end of a run. It is stored in the transaction of the verdict, so that no
// crash can come between the two.
namespace troupe::runs {

// What the last attempt of a run left behind.
struct AttemptOutputs {
  std::optional<ChangeIntent> layer;
  bool has_outbox = false;
  bool wants_check = false;
  std::optional<CheckRun> check;
  bool may_be_torn = false;
};

void end_run(FamilyUpdate& update, StoredRun& run, const Verdict& verdict,
             const AttemptOutputs& outputs = {});

// Once an open family's runs have ended and their outboxes are read, it goes to the Loop or ends.
void advance_family(FamilyUpdate& update);

void close_family(FamilyUpdate& update, std::optional<LoopRecord> loop);

// Lets no further run of the family start. Only the first cause is kept.
void halt_family(FamilyUpdate& update, const std::string& cause);

}  // namespace troupe::runs
