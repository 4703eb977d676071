#pragma once

#include <filesystem>
#include <vector>

#include "drivers/state/attempt_folder.hpp"
#include "messages/failure.hpp"

// Removing what attempts leave in the state. A node and `troupe prune` may do so at the same time.
namespace troupe {

// Removes a file or a folder of any modes in the state, and follows no link.
Result<Done> remove_from_state(const std::filesystem::path& state,
                               const std::filesystem::path& path);

// The job's HOME and /tmp, as far as they exist.
std::vector<std::filesystem::path> temporary_folders(const AttemptFolder& attempt);

// Whether the attempt has begun and its keeper is done with it, so that no worker and no exec can
// start in it again. The folder alone tells this, so it needs no store.
bool is_over(const AttemptFolder& attempt);

// For an attempt whose run has been deleted. The run's checkout goes too.
Result<Done> remove_attempt(const std::filesystem::path& state, const AttemptId& attempt);

}  // namespace troupe
