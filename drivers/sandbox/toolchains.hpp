#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/sandbox/mounts.hpp"

namespace troupe {

// Returns what a sandbox must show, besides the system's folders, for this program and for those on
// PATH to work: their installations, and an omission for each of their settings files that would
// show. The homes of known toolchains are among them. Nothing in the `workspace` decides a mount.
std::vector<SandboxMount> toolchain_mounts(const std::string& path_variable,
                                           const std::filesystem::path& executable,
                                           const std::filesystem::path& workspace = {});

// Works like toolchain_mounts for an image, which has every program but Troupe's helpers and the
// project's own.
std::vector<SandboxMount> mounts_for_image(const std::filesystem::path& executable,
                                           const std::filesystem::path& helpers,
                                           const std::filesystem::path& project);

}  // namespace troupe
