#pragma once

#include <string>

#include "actors/publisher/defusing.hpp"
#include "messages/run.hpp"

// The status comment and a pull request's body both tell how a family has fared, in these words.
namespace troupe {

// Says why the work did not come to its end. The result is empty if it did.
std::string why_unfinished(const RunHistory& family);

// Returns the cause of a run's end, and apart from it the end of the log of a set-up that has
// failed.
SetupFailure message_and_log(const RunRecord& run);

std::string note_of(const Changes& changes, PostedIn place);

// Tells what the check and the reviews have found.
std::string proof_text(const RunRecord& run, PostedIn place);

// Says what the family has spent so far, as in "$0.31". The result is empty if it has called no
// model.
std::string cost_text(const RunRecord& run);

// Returns the last line of each post, which names the run and says how long it took, and for how
// much.
std::string footer_of(const RunHistory& family, const std::optional<std::string>& page_url);

}  // namespace troupe
