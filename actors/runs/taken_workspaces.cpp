#include "actors/runs/taken_workspaces.hpp"

#include <algorithm>

namespace troupe::runs {

TakenWorkspaces::TakenWorkspaces(std::span<const std::filesystem::path> paths) {
  for (const auto& path : paths) {
    take(path);
  }
}

void TakenWorkspaces::take(const std::filesystem::path& workspace) {
  if (!workspace.empty()) {
    taken_.insert(workspace);
  }
}

bool TakenWorkspaces::overlaps(const std::filesystem::path& workspace) const {
  std::filesystem::path above;
  for (const auto& part : workspace) {
    if (taken_.contains(above /= part)) {
      return true;
    }
  }
  // Paths are ordered part by part, so those inside a folder come directly after it.
  const auto next = taken_.upper_bound(workspace);
  return !workspace.empty() && next != taken_.end() &&
         std::ranges::mismatch(workspace, *next).in1 == workspace.end();
}

}  // namespace troupe::runs
