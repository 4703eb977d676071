#pragma once

#include <filesystem>

#include "drivers/posix/fd.hpp"
#include "messages/time.hpp"

namespace troupe {

// Waits for the folder's flock, which is held until the descriptor is closed. It fails with
// Fault::unavailable when `timeout` has run out or should_stop() turns true. If the lock's last
// holder has moved the folder away, an empty folder is made and locked in its place.
Result<Fd> lock_folder(const std::filesystem::path& folder, Duration timeout);

}  // namespace troupe
