#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace troupe::setup {

// The public registries behind the lock files in a folder. Only the files' names count, so that a
// checkout cannot suggest a host of its own.
std::set<std::string> package_hosts(const std::filesystem::path& folder);

}  // namespace troupe::setup
