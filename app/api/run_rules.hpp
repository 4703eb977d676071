#pragma once

#include <string>
#include <vector>

#include "messages/exec.hpp"
#include "messages/run.hpp"

// What the command line and the console both conclude from a run's record.
namespace troupe {

// Names the run's flow, its command or its part in a Loop. It is empty for a plain task.
std::string work_text(const RunRecord& run);

// Names a run's workspace: its repository, with the number of any issue or pull request, or its
// folder.
std::string place_text(const RunRecord& run);

// Returns the member of the family, or else the run, that is manual_required. Null if none is.
const RunRecord* manual_run_in(const RunHistory& history);

// Returns a prompt's blockers and then its faults, each once, since two passes may find the same.
std::vector<std::string> findings_of(const PromptOutcome& outcome);

// Gives an exec's command. Arguments are quoted, so that whoever approves the exec can see where
// each one ends.
std::string command_text(const ExecReceipt& receipt);

// Lists the results that the check has given, such as "base passed, result failed".
std::string results_text(const CheckRecord& checks);

}  // namespace troupe
