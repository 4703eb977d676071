#pragma once

#include <filesystem>
#include <vector>

#include "drivers/state/attempt_folder.hpp"
#include "messages/failure.hpp"

// These functions remove what attempts leave in the state folder. A node and `troupe prune` may
// call them at the same time.
namespace troupe {

// Removes a file or a folder from the state, whatever its modes, and follows no link.
Result<Done> remove_from_state(const std::filesystem::path& state,
                               const std::filesystem::path& path);

// Returns the job's HOME and /tmp, as far as they exist.
std::vector<std::filesystem::path> temporary_folders(const AttemptFolder& attempt);

// Whether the attempt has begun and its keeper is done with it, so that no worker and no exec can
// start in it again. The folder alone tells this, so it needs no store.
bool is_over(const AttemptFolder& attempt);

// Removes an attempt whose run has been deleted, and the run's checkout too.
Result<Done> remove_attempt(const std::filesystem::path& state, const AttemptId& attempt);

}  // namespace troupe
