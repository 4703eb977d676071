#include "drivers/workspace/tree_sync.hpp"

#include <cerrno>
#include <mutex>

#include "drivers/workspace/side_by_side.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Syncs that wait at the same time share one journal commit and one flush of the disk's cache.
constexpr std::size_t max_threads = 32;
constexpr std::size_t files_per_thread = 8;

// A link has no contents of its own, and is stored with its folder.
void list_changed(const fs::path& path, std::int64_t since, std::vector<std::string>& changed) {
  const auto version = stat_entry(path);
  if (version.kind == Kind::folder) {
    for (const auto& name : names_in(path).value_or(Names{})) {
      list_changed(path / name, since, changed);
    }
  }
  if ((version.kind == Kind::folder || version.kind == Kind::file) && version.ctime >= since) {
    changed.push_back(path);
  }
}

bool start_writing(int fd) {
  ::sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);  // The fsync reports any error.
  return true;
}

bool finish_writing(int fd) { return ::fsync(fd) == 0; }

Result<Done> apply_to(const std::string& path, bool (*step)(int)) {
  const Fd fd(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  const bool done = fd ? step(fd.get())
                       : errno == EACCES || errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
  return done ? Result<Done>() : system_failure("write " + path);
}

Result<Done> apply_to_all(const std::vector<std::string>& paths, bool (*step)(int),
                          std::size_t threads) {
  std::mutex failing;
  Result<Done> outcome;
  side_by_side(paths.size(), threads, [&](std::size_t index) {
    if (auto applied = apply_to(paths[index], step); !applied) {
      const std::scoped_lock lock(failing);
      outcome = std::move(applied);
    }
  });
  return outcome;
}

}  // namespace

// All writes are started first, so that the first commit of the journal covers every file.
Result<Done> sync_paths(const std::vector<std::string>& paths) {
  return apply_to_all(paths, start_writing, 1).and_then([&](Done) {
    return apply_to_all(paths, finish_writing,
                        std::min(paths.size() / files_per_thread, max_threads));
  });
}

Result<Done> sync_tree(const fs::path& folder, std::int64_t changed_since) {
  return sync_trees({folder}, changed_since);
}

Result<Done> sync_trees(const std::vector<fs::path>& roots, std::int64_t changed_since) {
  std::vector<std::string> changed;
  for (const auto& root : roots) {
    list_changed(root, changed_since, changed);
  }
  return sync_paths(changed);
}

}  // namespace troupe::layers
