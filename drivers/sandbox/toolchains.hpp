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

std::filesystem::path rustup_home();

// Shows a path read-only. One that leads through a link is shown as a link to the real thing.
void show_path(const std::filesystem::path& path, std::vector<SandboxMount>& mounts);

bool is_covered(const std::filesystem::path& path, const std::vector<SandboxMount>& mounts);

// Without those that another of them, or one of `shown`, makes needless.
std::vector<SandboxMount> without_covered(std::vector<SandboxMount> mounts,
                                          const std::vector<SandboxMount>& shown);

}  // namespace troupe
