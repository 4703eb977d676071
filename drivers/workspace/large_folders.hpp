#pragma once

#include "drivers/workspace/records.hpp"

// An ignored folder of packages or build output may be too large to copy. The job then gets an
// overlay on it, which it can empty but not remove.
namespace troupe::layers {

bool suits_an_overlay(const fs::path& folder);

Result<std::vector<SandboxMount>> create_overlays(const Origin& origin);

}  // namespace troupe::layers
