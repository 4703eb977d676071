#pragma once

#include <filesystem>
#include <vector>

#include "drivers/sandbox/layout.hpp"

// Work on a list of mounts.
namespace troupe {

// With no link in it. Empty if nothing is there.
std::filesystem::path resolved(const std::filesystem::path& path);

// Shows a path read-only. Links on the way to it are shown as links.
void show_path(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

// Whether the mounts put anything at `path`.
bool is_covered(const std::filesystem::path& path, const std::vector<SandboxMount>& mounts);

// Shows read-only folders that hold `path` entry by entry, and without it. Covering it would not
// last: a mount on a file is gone once the host saves that file anew.
void leave_out(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

// Without those that another of them, or one of `shown`, makes needless. Omissions all stay.
std::vector<SandboxMount> without_covered(std::vector<SandboxMount> mounts,
                                          const std::vector<SandboxMount>& shown);

}  // namespace troupe
