#pragma once

#include <string>
#include <vector>

#include "messages/exec.hpp"
#include "messages/run.hpp"

// The life of an exec, from its request to its outcome. A rule that does not apply to the exec's
// state changes nothing, and leaves the journal empty.
namespace troupe::runs {

struct ExecUpdate {
  ExecReceipt receipt;
  Instant now;
  std::vector<Event> journal;
};

// Fails unless the request is the same as the stored one with its id.
Result<Done> check_repetition(const ExecRequest& again, const ExecRequest& stored);

// Returns the attempt with its run's whole id, if it is the one that runs on this node now.
Result<AttemptId> running_attempt(const RunRecord& run, int number, const std::string& node);

Result<Done> check_room_for_exec(int open_execs);

// Makes the receipt of a new exec, which waits for a decision. The journal quotes `command`.
ExecUpdate ask_exec(ExecKey key, ExecRequest request, const std::string& asked_by,
                    const std::string& command, Instant now);

// Takes the first decision. An exec that is allowed starts in the boot that `boot_id` names.
void decide_exec(ExecUpdate& update, const ExecRuling& ruling, const std::string& boot_id);

// Denies an exec that nobody has decided on in time.
void expire_exec(ExecUpdate& update);

// Ends an exec that waits, and asks the broker to stop one that runs.
void cancel_exec(ExecUpdate& update, const std::string& by);

// Takes the first outcome.
void finish_exec(ExecUpdate& update, const ExecOutcome& outcome);

// Ends an exec whose node was given up or replaced.
void lose_exec(ExecUpdate& update);

}  // namespace troupe::runs
