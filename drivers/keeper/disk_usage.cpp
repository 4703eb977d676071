#include "drivers/keeper/disk_usage.hpp"

#include <algorithm>
#include <ctime>
#include <string_view>

#include <fcntl.h>
#include <sys/sysmacros.h>

#include "drivers/posix/fd.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;
using std::chrono::seconds;

// Each level of a walk holds a descriptor and a buffer.
constexpr std::size_t max_depth = 256;

constexpr int entries_per_slice = 2000;

nanoseconds time_of(const auto& stamp) {
  return seconds(stamp.tv_sec) + nanoseconds(stamp.tv_nsec);
}

}  // namespace

std::optional<struct statx> file_facts(int parent, const char* name) {
  struct statx file{};
  constexpr int flags = AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC;
  if (::statx(parent, name, flags, STATX_BASIC_STATS | STATX_BTIME, &file) != 0) {
    return std::nullopt;
  }
  return file;
}

std::int64_t bytes_of_name(const struct statx& file) {
  return bytes_in(file) / (S_ISDIR(file.stx_mode) ? 1U : std::max(file.stx_nlink, 1U));
}

// An unpacked file has an old mtime, and a mere chmod gives a new ctime. So birth is the best sign.
bool JobFiles::is_new(const struct statx& file) const {
  return time_of((file.stx_mask & STATX_BTIME) != 0 ? file.stx_btime : file.stx_ctime) >= since;
}

// The ctime keeps a file whose mtime lies in the future from counting.
bool JobFiles::is_written(const struct statx& file) const {
  return is_new(file) || std::min(time_of(file.stx_mtime), time_of(file.stx_ctime)) >= since;
}

JobFiles job_files_from_now(AttemptFolder attempt, std::optional<fs::path> in_place) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return {std::move(attempt), std::move(in_place), time_of(now)};
}

DiskWalk::DiskWalk(const JobFiles& files, fs::path folder)
    : files_(files), roots_{std::move(folder)} {
  if (const auto attempts = file_facts(AT_FDCWD, (files.attempt.root() / "..").c_str())) {
    attempts_ = id_of(*attempts);
  }
}

// The last root is walked first, so the small folders come before the workspace.
DiskWalk::DiskWalk(const JobFiles& files, const Processes& processes)
    : DiskWalk(files, files.in_place.value_or(files.attempt.layer())) {
  roots_.insert(roots_.end(), {files.attempt.scratch_workspace(), files.attempt.job(),
                               files.attempt.temporary()});
  for_each_open_file(processes, [&](const OpenFile& file) {
    const auto id = id_of(file.facts);
    const bool is_own = files.is_new(file.facts) && (file.for_writing || file.facts.stx_nlink == 0);
    if (is_own && id.first == attempts_.first && open_files_.insert(id).second) {
      count(file.facts);
    }
  });
}

DiskUsage DiskWalk::complete() {
  while (!advance()) {
  }
  return usage_;
}

bool DiskWalk::advance() {
  for (int entry_count = 0; entry_count < entries_per_slice; ++entry_count) {
    if (open_folders_.empty() && roots_.empty()) {
      return true;
    }
    if (open_folders_.empty()) {
      visit(AT_FDCWD, roots_.back().c_str());
      roots_.pop_back();
    } else if (const dirent* entry = ::readdir(open_folders_.back().get())) {
      if (const std::string_view name = entry->d_name; name != "." && name != "..") {
        visit(::dirfd(open_folders_.back().get()), entry->d_name);
      }
    } else {
      open_folders_.pop_back();
    }
  }
  return false;
}

DiskWalk::FileId DiskWalk::id_of(const struct statx& file) {
  return {makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino};
}

void DiskWalk::count(const struct statx& file) {
  const auto bytes = bytes_of_name(file);
  usage_.bytes += bytes;
  if (id_of(file).first == attempts_.first) {
    usage_.bytes_by_state += bytes;
    ++usage_.inodes_by_state;
  }
}

void DiskWalk::visit(int parent, const char* name) {
  const auto file = file_facts(parent, name);
  if (!file || id_of(*file) == attempts_) {
    return;
  }
  if (files_.is_written(*file) && !open_files_.contains(id_of(*file))) {
    count(*file);
  }
  if (S_ISDIR(file->stx_mode) && open_folders_.size() < max_depth) {
    Fd folder(::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (DIR* const stream = folder ? ::fdopendir(folder.get()) : nullptr) {
      folder.release();
      open_folders_.emplace_back(stream, ::closedir);
    }
  }
}

}  // namespace troupe
