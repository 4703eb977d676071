#pragma once

#include "drivers/workspace/place.hpp"

// What a job changed in a user's folder is not trusted until the user has committed it. So each
// folder has a record of those changes, which outlasts the runs that made them.
namespace troupe::layers {

// Call this before the paths are applied. It keeps what each held before any such change.
Result<Done> note_applying(const LayerFolder& layer, const Findings& findings, const Paths& paths);

// Call this once the layer's changes have been undone.
Result<Done> note_undone(const Findings& findings);

// Returns each uncommitted change of a job in the request's folder, with the side from before it.
// `records` holds the records of all folders, since one may lie in another.
Result<std::map<std::string, Side>> uncommitted_job_changes(const fs::path& records,
                                                            const LayerRequest& request);

}  // namespace troupe::layers
