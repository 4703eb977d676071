#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace troupe::setup {

// The hosts that the lock files in a folder say their packages come from.
std::set<std::string> package_hosts(const std::filesystem::path& folder);

}  // namespace troupe::setup
