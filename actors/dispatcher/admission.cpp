#include "actors/dispatcher/admission.hpp"

#include <algorithm>

namespace troupe {
namespace {

using Path = std::filesystem::path;

bool overlaps(const Path& workspace, const std::vector<Path>& others) {
  return !workspace.empty() && std::ranges::any_of(others, [&](const Path& other) {
    const auto [mine, theirs] = std::ranges::mismatch(workspace, other);
    return !other.empty() && (mine == workspace.end() || theirs == other.end());
  });
}

}  // namespace

Admission admit(const QueueView& queue, int slots, Instant now) {
  Admission admission;
  if (queue.paused) {
    return admission;
  }
  auto taken = queue.busy;
  for (const auto& run : queue.candidates) {
    if (run.retry_at) {
      taken.push_back(run.workspace);
    }
  }
  int free_slots = slots - queue.running;
  for (const auto& run : queue.candidates) {
    if (run.retry_at && *run.retry_at > now) {
      admission.look_again = std::min(*run.retry_at, admission.look_again.value_or(Instant::max()));
      continue;
    }
    const bool blocked = overlaps(run.workspace, run.retry_at ? queue.busy : taken);
    if (!blocked && (!run.needs_slot || free_slots-- > 0)) {
      admission.runs.push_back(run.id);
    }
    // Also when it has to wait, or younger runs in its subfolders could starve it.
    if (!run.workspace.empty()) {
      taken.push_back(run.workspace);
    }
  }
  return admission;
}

}  // namespace troupe
