#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <sys/stat.h>

// Measures what a job's processes hold, from /proc.
namespace troupe {

using Processes = std::vector<pid_t>;

std::int64_t threads_of(const Processes& processes);

// Counts the bytes that the kernel cannot drop: private and shared memory, swap, and the files in
// the sandbox's /dev/shm. A page that several of the processes share counts once.
std::int64_t memory_of(const Processes& processes);

struct OpenFile {
  const char* link;  // This is the path of the file's descriptor in /proc.
  bool for_writing = false;
  struct statx facts{};
};

// Visits each descriptor of a regular file, so a file may come more than once.
void for_each_open_file(const Processes& processes,
                        const std::function<void(const OpenFile&)>& visit);

inline std::int64_t bytes_in(const struct statx& file) {
  return static_cast<std::int64_t>(file.stx_blocks) * 512;
}

}  // namespace troupe
