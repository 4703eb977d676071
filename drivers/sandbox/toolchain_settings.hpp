#pragma once

#include <filesystem>
#include <set>

namespace troupe {

// Returns the real paths of the settings that may hold credentials, in these installations and in
// those that they manage, such as pyenv's versions and conda's environments.
std::set<std::filesystem::path> toolchain_settings(
    const std::set<std::filesystem::path>& installations);

}  // namespace troupe
