#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include <dirent.h>

#include "drivers/keeper/process_usage.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {

// These say where a job writes, and since when, so that only its own files are counted.
struct JobFiles {
  AttemptFolder attempt;
  std::optional<std::filesystem::path> in_place;  // A job without a sandbox writes here.
  std::chrono::nanoseconds since{};               // This is by the clock that stamps files.

  [[nodiscard]] bool is_new(const struct statx& file) const;
  [[nodiscard]] bool is_written(const struct statx& file) const;
};

JobFiles job_files_from_now(AttemptFolder attempt, std::optional<std::filesystem::path> in_place);

// This follows no link, and returns nothing if the file cannot be seen.
std::optional<struct statx> file_facts(int parent, const char* name);

// Each name of a file with hard links counts for its share of the blocks.
std::int64_t bytes_of_name(const struct statx& file);

// A cap counts the bytes on any disk, while a shortage counts only what is on the state's disk.
struct DiskUsage {
  std::int64_t bytes = 0;
  std::int64_t bytes_by_state = 0;
  std::int64_t inodes_by_state = 0;
};

// A walk adds up the blocks of the files that a job has created or written. It goes in slices, so
// that a large tree does not keep the keeper from its logs and its timeouts.
class DiskWalk {
 public:
  // This walk covers all of the job's folders. It also counts the files that the processes hold
  // open and that lie in none of those, as deleted files do.
  DiskWalk(const JobFiles& files, const Processes& processes);

  // This walk covers one folder.
  DiskWalk(const JobFiles& files, std::filesystem::path folder);

  // This walks one more slice, and returns true once the walk is complete.
  bool advance();
  DiskUsage complete();

  [[nodiscard]] const DiskUsage& so_far() const { return usage_; }

 private:
  using FileId = std::pair<std::uint64_t, std::uint64_t>;  // A device and an inode name a file.

  static FileId id_of(const struct statx& file);
  void count(const struct statx& file);
  void visit(int parent, const char* name);

  JobFiles files_;
  FileId attempts_;  // The folder of all attempts is skipped, as it may lie within the user's.
  std::vector<std::filesystem::path> roots_;
  std::vector<std::unique_ptr<DIR, int (*)(DIR*)>> open_folders_;
  std::set<FileId> open_files_;  // These files have been counted already.
  DiskUsage usage_;
};

}  // namespace troupe
