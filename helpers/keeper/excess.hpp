#pragma once

#include <string>

#include "drivers/keeper/disk_usage.hpp"
#include "drivers/posix/room.hpp"

namespace troupe {

// A job that has ended has to give up this much of its files.
struct Excess {
  std::int64_t bytes = 0;
  std::int64_t inodes = 0;
};

// The excess is what lies over the cap, or what ends a shortage in `room` if that is more.
Excess excess_of(const DiskUsage& usage, std::optional<std::int64_t> cap, const DiskRoom& room);

// This deletes the largest files and folders that the job created until the excess is gone, and
// returns a line for each. `original` is the folder that the job's layer is a copy of. Nothing is
// deleted if even all would not be enough, and the user's own folder is never touched.
std::string delete_excess(const JobFiles& files,
                          const std::optional<std::filesystem::path>& original, Excess excess);

}  // namespace troupe
