#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/setup/checks.hpp"
#include "drivers/posix/capture.hpp"

namespace troupe::setup {

// A short run of one of the user's programs, with a scratch home and no key.
struct Trial {
  std::vector<std::string> argv;
  std::string input;
  std::filesystem::path cwd = "/";
  // These are shown read-only, besides the system and the toolchains.
  std::vector<std::filesystem::path> shown;
  bool sandboxed = true;  // A sandbox needs `Checkup::bubblewrap`.
};

Result<Captured> run_trial(const Checkup& checkup, const Trial& trial);

}  // namespace troupe::setup
