#include "app/setup/package_hosts.hpp"

#include <algorithm>
#include <system_error>
#include <vector>

namespace troupe::setup {
namespace {

struct Ecosystem {
  std::vector<const char*> lock_files;
  std::vector<const char*> hosts;
};

std::vector<Ecosystem> ecosystems() {
  return {
      {{"package-lock.json", "pnpm-lock.yaml", "bun.lock"}, {"registry.npm.example"}},
      {{"yarn.lock"}, {"registry.npm.example", "registry.npm.example"}},
      {{"uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt"},
       {"packages.example.com", "files.python.example"}},
      {{"Cargo.lock"}, {"index.crates.example", "static.crates.example"}},
      {{"go.sum"}, {"proxy.go.example", "sum.go.example"}},
      {{"Gemfile.lock"}, {"gems.example", "index.gems.example"}},
      {{"gradle.lockfile"}, {"repo.java.example"}},
  };
}

}  // namespace

std::set<std::string> package_hosts(const std::filesystem::path& folder) {
  const auto is_here = [&](const char* name) {
    std::error_code ignored;
    return std::filesystem::exists(folder / name, ignored);
  };
  std::set<std::string> found;
  for (const auto& [lock_files, hosts] : ecosystems()) {
    if (std::ranges::any_of(lock_files, is_here)) {
      found.insert(hosts.begin(), hosts.end());
    }
  }
  return found;
}

}  // namespace troupe::setup
