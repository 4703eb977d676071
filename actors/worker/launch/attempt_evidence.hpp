#pragma once

#include <filesystem>

#include "drivers/posix/host.hpp"
#include "messages/evidence.hpp"
#include "messages/failure.hpp"
#include "messages/run.hpp"

namespace troupe {

// Adds to the keeper's record what an ended attempt has left in its folder, and clears away what is
// no longer needed. It may be repeated.
Result<Evidence> collect_evidence(const Assignment& job, const std::filesystem::path& state,
                                  const Host& host, Evidence evidence);

}  // namespace troupe
