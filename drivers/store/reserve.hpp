#pragma once

#include <algorithm>
#include <cstdint>

#include "drivers/posix/room.hpp"

namespace troupe {

// SQLite's write-ahead log owns this much room in advance, so that it can commit on a full disk.
inline std::int64_t store_reserve(const Room& disk) {
  return std::min<std::int64_t>(disk.total / 25, 8 << 20);
}

// Returns whether new work would use up the reserve, which is for the verdicts of accepted work.
inline bool lives_on_reserve(const Room& disk) { return disk.free < store_reserve(disk); }

}  // namespace troupe
