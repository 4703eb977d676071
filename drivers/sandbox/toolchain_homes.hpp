#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "drivers/sandbox/layout.hpp"

// Some parts of toolchains are on no PATH: the versions that a manager has installed, browsers for
// tests, and files in /etc. Their places come from fixed lists, and never from a workspace.
namespace troupe {

// Shows those parts that this machine has. Returns the installations in them, whose settings the
// caller has to leave out.
std::set<std::filesystem::path> show_toolchain_homes(std::vector<SandboxMount>& mounts);

// Some tools look for their parts only in the home, and insist on writing beside them. Returns the
// links that a job's home needs, by their paths within it, to those parts that `mounts` shows.
std::map<std::filesystem::path, std::filesystem::path> toolchain_links(
    const std::vector<SandboxMount>& mounts);

std::filesystem::path rustup_home();

}  // namespace troupe
