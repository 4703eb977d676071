#pragma once

#include <filesystem>

#include "drivers/posix/host.hpp"
#include "messages/outcome.hpp"

namespace troupe {

struct SandboxSupport {
  std::filesystem::path bubblewrap;
  bool overlays = false;  // Without overlays, a private workspace is wholly a copy.
};

// Starts a sandbox to see what works here. `state` must exist. A refusal says what to do.
Checked<SandboxSupport> probe_sandbox(const Host& host, const std::filesystem::path& state);

}  // namespace troupe
