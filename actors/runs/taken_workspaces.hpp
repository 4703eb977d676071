#pragma once

#include <filesystem>
#include <set>
#include <span>

namespace troupe::runs {

// Whoever takes a folder also takes all that lies inside it. An empty path takes nothing.
class TakenWorkspaces {
 public:
  explicit TakenWorkspaces(std::span<const std::filesystem::path> paths = {});

  void take(const std::filesystem::path& workspace);
  [[nodiscard]] bool overlaps(const std::filesystem::path& workspace) const;

 private:
  std::set<std::filesystem::path> taken_;
};

}  // namespace troupe::runs
