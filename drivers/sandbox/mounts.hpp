#pragma once

#include <filesystem>
#include <vector>

#include "drivers/sandbox/layout.hpp"

// These functions find paths to show, and edit a list of mounts.
namespace troupe {

// Resolves all links in a path. The result is empty if the path does not exist.
std::filesystem::path resolved(const std::filesystem::path& path);

// Whether a real path is the user's home or lies above it, so that it must not be shown whole.
bool holds_home(const std::filesystem::path& folder);

// Returns the real paths below `folder` that match a pattern with `*` in it.
std::vector<std::filesystem::path> find_matches(const std::filesystem::path& folder,
                                                const std::filesystem::path& pattern);

// Shows a path read-only. Links on the way to it are shown as links.
void show_path(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

// Whether the mounts put anything at `path`.
bool is_covered(const std::filesystem::path& path, const std::vector<SandboxMount>& mounts);

// Mounts each read-only folder that holds `path` entry by entry, without `path`. Covering the file
// would not last, since a mount on a file is gone once the host saves that file anew.
void leave_out(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

// Drops the mounts that another of them, or one of `shown`, makes needless. Omissions all stay.
std::vector<SandboxMount> without_covered(std::vector<SandboxMount> mounts,
                                          const std::vector<SandboxMount>& shown);

}  // namespace troupe
