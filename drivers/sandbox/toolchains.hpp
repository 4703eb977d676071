#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/sandbox/layout.hpp"

namespace troupe {

// What a sandbox must show, besides the system's folders, for this program and for those on PATH
// to work: their installations, without the files in which their tools keep credentials.
std::vector<SandboxMount> toolchain_mounts(const std::string& path_variable,
                                           const std::filesystem::path& executable);

// The same for an image, which has every program but Troupe's helpers and the project's own.
std::vector<SandboxMount> mounts_for_image(const std::filesystem::path& executable,
                                           const std::filesystem::path& helpers,
                                           const std::filesystem::path& project);

std::filesystem::path rustup_home();

// Shows a path read-only. Links on the way to it are shown as links.
void show_path(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

bool is_covered(const std::filesystem::path& path, const std::vector<SandboxMount>& mounts);

// Shows read-only folders that hold `path` entry by entry, and without it. Covering it would not
// last: a mount on a file is gone once the host saves that file anew.
void leave_out(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

// Without those that another of them, or one of `shown`, makes needless.
std::vector<SandboxMount> without_covered(std::vector<SandboxMount> mounts,
                                          const std::vector<SandboxMount>& shown);

}  // namespace troupe
