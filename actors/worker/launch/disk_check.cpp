#include "actors/worker/launch/disk_check.hpp"

#include <chrono>
#include <vector>

#include "drivers/posix/files.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/state/caches.hpp"
#include "drivers/workspace/folder_copy.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe {

// While the node writes for this attempt, it stays in the ranking for the disk as an unmeasured
// job. So the keepers give it time to remove what does not fit, before they end a job for the
// shortage.
DiskCheck::DiskCheck(const std::filesystem::path& state, const AttemptFolder& attempt)
    : state_(state), ranking_(state, 0), files_(job_files_from_now(attempt, std::nullopt)) {
  ranking_.enter(Ranking::Table::memory, 0);
}

Result<Done> DiskCheck::after_checkout(const std::filesystem::path& checkout, bool fetched) const {
  const bool is_too_large = (!fetched && is_filled_by_mirror()) || is_filled_by(checkout);
  return is_too_large ? fail_after(remove_tree(checkout)) : Done{};
}

Result<Done> DiskCheck::after_layer(const Result<Done>& built) const {
  const auto layer = files_.attempt.layer();
  const bool is_too_large =
      (!built && built.error().fault == Fault::too_large) || is_filled_by(layer);
  return is_too_large ? fail_after(discard_layer(layer)) : Done{};
}

bool DiskCheck::is_filled_by(const std::filesystem::path& copy) const {
  const auto disk = free_idle_caches(state_).bytes;
  return disk.is_short() && DiskWalk(files_, copy).complete().bytes > disk.floor;
}

// While there are other caches to remove, a later attempt may find the room.
bool DiskCheck::is_filled_by_mirror() const {
  const auto disk = disk_room(state_).bytes;
  const auto caches = disk.is_short() ? list_caches(state_) : std::vector<Cache>{};
  if (caches.size() != 1 ||
      DiskWalk(files_, caches.front().folder).complete().bytes <= disk.floor) {
    return false;
  }
  // The children of a git that has failed hold the lock a moment longer, which prevents removal.
  static_cast<void>(lock_folder(caches.front().folder, std::chrono::seconds(5)));
  return true;
}

Result<Done> DiskCheck::fail_after(const Result<Done>& copy_removed) const {
  free_idle_caches(state_);  // A discarded layer leaves its copy in the cache.
  return copy_removed ? layers::copy_does_not_fit() : copy_removed;
}

}  // namespace troupe
