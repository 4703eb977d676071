#include "drivers/state/caches.hpp"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include <sys/file.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/state/setup_cache.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

bool is_half_removed(const fs::path& folder) { return folder.extension() == ".pruned"; }

// Mirrors lie in folders for their forge and their owners, whose names never have an extension.
void add_caches(CacheKind kind, const fs::path& parent, std::vector<Cache>& caches) {
  for (const auto& name : names_in(parent).value_or(Names{})) {
    const auto folder = parent / name;
    struct stat facts{};
    if (::lstat(folder.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode)) {
      continue;
    }
    if (kind != CacheKind::mirror || name.ends_with(".git") || is_half_removed(folder)) {
      const auto used_at = std::chrono::seconds(facts.st_mtim.tv_sec) +
                           std::chrono::nanoseconds(facts.st_mtim.tv_nsec);
      caches.push_back({kind, folder, Instant(std::chrono::floor<Duration>(used_at))});
    } else {
      add_caches(kind, folder, caches);
    }
  }
}

// The lock is needed because two processes that removed the same tree would make each other fail.
Result<Done> remove_locked(const fs::path& folder) {
  const auto lock = open_folder(folder);
  if (lock) {
    ::flock(lock->get(), LOCK_EX);
  }
  return remove_tree(folder);
}

bool is_low(DiskRoom room, std::int64_t wanted) {
  room.bytes.free -= wanted;
  return (room.bytes.total > 0 && room.bytes.is_low()) || room.inodes.is_low();
}

}  // namespace

std::vector<Cache> list_caches(const fs::path& state) {
  std::vector<Cache> caches;
  add_caches(CacheKind::copy, copies_folder(state), caches);
  add_caches(CacheKind::spare, spares_folder(state), caches);
  add_caches(CacheKind::setup, setups_folder(state), caches);
  add_caches(CacheKind::mirror, mirrors_folder(state), caches);
  return caches;
}

bool has_expired(const Cache& cache, Instant now) {
  return is_half_removed(cache.folder) ||
         now - cache.used_at > (cache.kind >= CacheKind::setup ? mirror_lifetime : copy_lifetime);
}

Result<Fd> lock_if_idle(const Cache& mirror) { return lock_folder(mirror.folder, Duration(0)); }

// The cache is renamed first, so that no run takes it while it is being removed.
Result<bool> remove_cache(const Cache& cache) {
  auto renamed = cache.folder;
  if (!is_half_removed(renamed)) {
    renamed += ".pruned";
    if (const auto cleared = remove_locked(renamed); !cleared) {
      return failure_of(cleared);
    }
    const auto lock = cache.kind >= CacheKind::setup ? lock_if_idle(cache) : Fd();
    if (!lock || (cache.kind == CacheKind::setup && SetupSlot(cache.folder).is_in_use())) {
      return false;
    }
    if (::rename(cache.folder.c_str(), renamed.c_str()) != 0) {
      return errno == ENOENT ? Result<bool>(false)
                             : system_failure("remove " + cache.folder.string());
    }
  }
  return remove_locked(renamed).map([](Done) { return true; });
}

void keep_latest_caches(const fs::path& folder, std::size_t count) {
  std::vector<Cache> caches;
  add_caches(CacheKind::copy, folder, caches);
  std::ranges::sort(caches, std::greater{}, &Cache::used_at);
  std::size_t rank = 0;
  for (const auto& cache : caches) {
    if (is_half_removed(cache.folder) || ++rank > count) {
      static_cast<void>(remove_cache(cache));
    }
  }
}

// A cache that cannot be removed is left to the node's sweep, which says why.
DiskRoom free_idle_caches(const fs::path& state, std::int64_t wanted) {
  auto room = disk_room(state);
  auto caches = is_low(room, wanted) ? list_caches(state) : std::vector<Cache>{};
  std::ranges::sort(caches, {}, [](const Cache& cache) {
    return std::tuple(!is_half_removed(cache.folder), cache.kind, cache.used_at);
  });
  for (auto cache = caches.begin(); cache != caches.end() && is_low(room, wanted); ++cache) {
    static_cast<void>(remove_cache(*cache));
    room = disk_room(state);
  }
  return room;
}

}  // namespace troupe
