#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace troupe {

// A Room says how much the machine has left of one resource. One that could not be read is all
// zeros, and is never low.
struct Room {
  std::int64_t total = 0;
  std::int64_t free = 0;
  std::int64_t floor = 0;  // With less than this free, the resource is about to run out.

  [[nodiscard]] std::int64_t used() const { return total - free; }

  // A shortage ends the job that causes it.
  [[nodiscard]] bool is_short() const { return free < floor; }

  // New runs wait for twice the floor, so that they do not start straight into a shortage.
  [[nodiscard]] std::int64_t low_mark() const { return 2 * floor; }
  [[nodiscard]] bool is_low() const { return free < low_mark(); }

  // A large amount must leave the floor free, while a small one may be taken during a shortage.
  [[nodiscard]] std::int64_t needed_for(std::int64_t amount) const {
    return amount + std::min(amount, floor);
  }
  [[nodiscard]] bool fits(std::int64_t amount) const {
    return total == 0 || free >= needed_for(amount);
  }
};

// The floor is a twentieth of the total, and at most 512 MiB or 5,000 inodes.
Room room_in_bytes(std::int64_t total, std::int64_t free);
Room room_in_inodes(std::int64_t total, std::int64_t free);

struct DiskRoom {
  Room bytes;
  Room inodes;
};

DiskRoom disk_room(const std::filesystem::path& folder);

// Returns the machine's memory with its swap, or the room under a limit of this process's cgroups
// if that is tighter. Caches that the kernel can drop count as free.
Room memory_room();

// Counts the threads of all processes on the machine, which is far cheaper than counting a job's.
std::optional<std::int64_t> threads_on_machine();

}  // namespace troupe
