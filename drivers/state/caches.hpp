#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/room.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

// The state holds caches only to make the next run faster. No run depends on them: a run moves its
// copy or spare out of the cache, and a checkout has hard links of its own to a mirror's files.
// A set-up layer is not removed while a job uses it.
namespace troupe {

enum class CacheKind : std::uint8_t { copy, spare, setup, mirror };

// A mirror or a set-up layer takes longer to make again than a local copy does.
constexpr Duration copy_lifetime = std::chrono::weeks(1);
constexpr Duration mirror_lifetime = std::chrono::days(30);

struct Cache {
  CacheKind kind = CacheKind::copy;
  std::filesystem::path folder;
  Instant used_at;
};

std::vector<Cache> list_caches(const std::filesystem::path& state);

// Removes the copies or spares in `folder` that are not among the `count` latest.
void keep_latest_caches(const std::filesystem::path& folder, std::size_t count);

// Whether the cache has been unused for too long, or an earlier removal of it was cut short.
bool has_expired(const Cache& cache, Instant now);

// This fails while a checkout uses the mirror, since the checkout holds its lock.
Result<Fd> lock_if_idle(const Cache& mirror);

// Returns false if a run is using the cache, or has just taken it.
Result<bool> remove_cache(const Cache& cache);

// Removes idle caches for as long as the state's disk is low, or would be after `wanted` more
// bytes. Copies go first, then spares, set-up layers and mirrors, and of each the oldest first.
// Returns the room that is left.
DiskRoom free_idle_caches(const std::filesystem::path& state, std::int64_t wanted = 0);

}  // namespace troupe
