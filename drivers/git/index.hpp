#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "drivers/git/digest.hpp"
#include "messages/failure.hpp"

namespace troupe {

// A FileStamp is the stat data by which git tells that a file is unchanged without reading it.
// Times are in nanoseconds.
struct FileStamp {
  std::int64_t ctime = 0;
  std::int64_t mtime = 0;
  std::uint64_t inode = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::int64_t size = 0;
};

// A GitIndex is an index file, as gitformat-index(5) describes it. Troupe parses it because asking
// git which files are modified would run filters, and because no git command sets a file's stamp.
class GitIndex {
 public:
  struct Entry {
    std::string path;
    bool merged = true;
    bool skipped = false;  // The entry is marked skip-worktree.
    std::size_t offset = 0;
  };

  // A missing file is an empty index. A split index must be joined first.
  static Result<GitIndex> read(const std::filesystem::path& file, Digest::Algorithm algorithm);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::string blob(const Entry& entry) const;

  // Whether a file with this stamp is known to equal the entry's blob.
  [[nodiscard]] bool matches_stamp(const Entry& entry, const FileStamp& file) const;
  void set_stamp(const Entry& entry, const FileStamp& file);

  [[nodiscard]] Result<Done> write(const std::filesystem::path& file);

 private:
  [[nodiscard]] bool parse();
  [[nodiscard]] std::size_t id_size() const;

  Digest::Algorithm algorithm_{};
  std::string bytes_;
  std::int64_t written_at_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace troupe
