#include "drivers/workspace/folder_copy.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "drivers/state/attempt_folder.hpp"
#include "drivers/state/caches.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr const char* cleaned_mark = "cleaned";
constexpr std::size_t max_cached = 32;

std::int64_t now() {
  return nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// A second write within one tick of the file system's clock leaves a file's times as they are.
std::int64_t tick_after(std::int64_t time) {
  const bool counts_seconds = time % nanoseconds(1s).count() == 0;
  return time + (counts_seconds ? nanoseconds(2s) : nanoseconds(10ms)).count();
}

// Whether the folder is on tmpfs, where a write through a memory mapping can leave the ctime as it
// is.
bool is_in_memory(const fs::path& folder) {
  struct statfs facts{};
  return ::statfs(folder.c_str(), &facts) == 0 && facts.f_type == TMPFS_MAGIC;
}

void clear_attributes(const fs::path& folder) {
  std::string names(
      static_cast<std::size_t>(std::max(::llistxattr(folder.c_str(), nullptr, 0), 0L)), '\0');
  if (!names.empty() && ::llistxattr(folder.c_str(), names.data(), names.size()) > 0) {
    for (const auto& name : split(names, '\0')) {
      // A security label cannot be removed, but no job set it either.
      ::lremovexattr(folder.c_str(), name.c_str());
    }
  }
}

// The holes of a file are not copied, so they take no room.
std::int64_t room_taken_by(const Fd& file) {
  struct stat facts{};
  return ::fstat(file.get(), &facts) == 0 ? facts.st_blocks * S_BLKSIZE : 0;
}

}  // namespace

FolderCopy::FolderCopy(const LayerRequest& request)
    : layer_{request.layer}, root_(layer_.view()), begun_at_(now()) {}

Result<FolderCopy> FolderCopy::open(const LayerRequest& request, std::string conditions) {
  FolderCopy copy(request);
  if (request.cache && !is_in_memory(request.layer) &&
      ::rename(request.cache->c_str(), copy.layer_.live().c_str()) == 0) {
    copy.was_cleaned_ = ::unlink((copy.layer_.live() / cleaned_mark).c_str()) == 0;
    auto earlier = read_manifest(copy.layer_.manifest()).value_or(std::nullopt);
    if (earlier && earlier->conditions == conditions) {
      copy.earlier_ = std::move(*earlier);
    }
  }
  copy.conditions_ = std::move(conditions);
  ::chmod(copy.root_.c_str(), S_IRWXU);
  return make_folders(copy.root_)
      .and_then([&](Done) { return troupe::open_folder(copy.root_); })
      .map([&](Fd root) {
        copy.root_fd_ = std::move(root);
        return std::move(copy);
      });
}

const Original* FolderCopy::still_valid(const std::string& path, const Version& source,
                                        bool intact) const {
  const auto found = earlier_.entries.find(path);
  const bool valid = found != earlier_.entries.end() && found->second.version == source &&
                     tick_after(source.ctime) < earlier_.begun_at &&
                     (intact || stat_entry(path, root_fd_.get()) == found->second.copy);
  return valid ? &found->second : nullptr;
}

bool FolderCopy::is_intact(const std::string& folder) const {
  const auto found = earlier_.entries.find(folder);
  return was_cleaned_ && found != earlier_.entries.end() &&
         found->second.copy.kind == Kind::folder &&
         stat_entry(folder, root_fd_.get()) == found->second.copy;
}

// The search skips a subfolder by seeking to '0', which is the character after '/'.
std::vector<Entries::node_type> FolderCopy::take_entries(const std::string& folder) {
  auto& entries = earlier_.entries;
  const auto prefix = folder + '/';
  std::vector<Entries::node_type> taken;
  for (auto next = entries.lower_bound(prefix);
       next != entries.end() && next->first.starts_with(prefix);) {
    if (const auto slash = next->first.find('/', prefix.size()); slash != std::string::npos) {
      next = entries.lower_bound(next->first.substr(0, slash) + '0');
    } else if (next->second.version.kind == Kind::folder) {
      Entries one{*next++};
      taken.push_back(one.extract(one.begin()));
    } else {
      taken.push_back(entries.extract(next++));
    }
  }
  return taken;
}

// The copy leaves the disk's floor free, since a shortage would end some other run's job.
Result<Done> FolderCopy::make_room(std::int64_t bytes) {
  written_bytes_ += bytes;
  ++written_entries_;
  const auto attempts = layer_.root.parent_path().parent_path();
  const auto state = attempts.parent_path();
  auto room =
      AttemptFolder::parent(state) == attempts ? free_idle_caches(state, bytes) : disk_room(root_);
  room.bytes.free -= room.bytes.total > 0 ? bytes : 0;
  if (!room.bytes.is_short() && !room.inodes.is_short()) {
    return Done{};
  }
  // A small copy is worth waiting for, since it fits as soon as the shortage has passed.
  const bool is_large = room.bytes.is_short() ? written_bytes_ > room.bytes.floor
                                              : written_entries_ > room.inodes.floor;
  return is_large ? copy_does_not_fit()
                  : fail(Fault::storage,
                         "the state's disk has no room for the job's copy of its folder");
}

// An existing file is replaced and never overwritten, since an earlier layer may hold a hard link
// to it.
Result<Version> FolderCopy::put_file(const std::string& path, const Version& source, const Fd& file,
                                     const std::optional<std::string>& bytes) {
  return remove_entry(root_ / path).and_then([&](Done) -> Result<Version> {
    constexpr int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    const Fd copy(::openat(root_fd_.get(), path.c_str(), flags, 0600));
    if (!copy) {
      return copy_failure(path);
    }
    // A clone shares its blocks with the file, so it fits however large that is.
    const bool is_clone = !bytes && ::ioctl(copy.get(), FICLONE, file.get()) == 0;
    if (const auto room = make_room(is_clone ? 0 : room_taken_by(file)); !room) {
      return failure_of(room);
    }
    const bool is_filled =
        is_clone || (bytes ? write_all(copy.get(), *bytes) : copy_contents(file.get(), copy.get()));
    if (!is_filled || ::fchmod(copy.get(), source.mode & ACCESSPERMS) != 0) {
      return copy_failure(path);
    }
    return stamp(path, source);
  });
}

Result<Version> FolderCopy::put_link(const std::string& path, const Version& source,
                                     const std::string& text) {
  return remove_entry(root_ / path).and_then([&](Done) -> Result<Version> {
    if (::symlinkat(text.c_str(), root_fd_.get(), path.c_str()) != 0) {
      return copy_failure(path);
    }
    return stamp(path, source);
  });
}

Result<Version> FolderCopy::stamp(const std::string& path, const Version& source) {
  const auto name = path.empty() ? "." : path;
  if (!set_mtime(name, source.mtime, root_fd_.get())) {
    return copy_failure(path);
  }
  const auto version = stat_entry(name, root_fd_.get());
  newest_ = std::max(newest_, version.ctime);
  return version;
}

Result<Done> FolderCopy::open_folder(const std::string& path) {
  const auto folder = root_ / path;
  const auto found = stat_entry(folder);
  if (found.kind != Kind::folder) {
    return remove_entry(folder).and_then([&](Done) { return make_folder(folder); });
  }
  const auto earlier = earlier_.entries.find(path);
  if (earlier == earlier_.entries.end() || earlier->second.copy != found ||
      (found.mode & S_IRWXU) != S_IRWXU) {
    ::chmod(folder.c_str(), S_IRWXU);
    clear_attributes(folder);
  }
  return Done{};
}

Result<Version> FolderCopy::close_folder(const std::string& path, const Version& source,
                                         const Paths& wanted) {
  const auto folder = root_ / path;
  const auto names = names_in(folder);
  if (!names) {
    return system_failure("read " + folder.string());
  }
  for (const auto& name : *names) {
    if (const auto removed = wanted.contains(name) ? Done{} : remove_entry(folder / name);
        !removed) {
      return failure_of(removed);
    }
  }
  const auto mode = source.mode & ACCESSPERMS;
  if (const auto found = stat_entry(folder); found.mode == mode && found.mtime == source.mtime) {
    return found;
  }
  return ::chmod(folder.c_str(), mode) == 0 ? stamp(path, source) : copy_failure(path);
}

Result<Done> FolderCopy::finish(const Entries& entries) {
  return write_manifest(layer_.manifest(), conditions_, begun_at_, entries).map([&](Done) {
    std::this_thread::sleep_for(
        std::min(nanoseconds(tick_after(newest_) - now()), nanoseconds(2s)));
    return Done{};
  });
}

void return_copy(const LayerFolder& layer, const fs::path& cache,
                 const std::optional<Paths>& touched) {
  const auto view = real_path(layer.view());
  const bool is_clean =
      touched && std::ranges::all_of(*touched, [&](const std::string& path) {
        const Fd folder = open_without_links(view / parent_of(path), O_DIRECTORY);
        return (folder && ::unlinkat(folder.get(), leaf_of(path).c_str(), 0) == 0) ||
               errno == ENOENT;
      });
  const auto spare = layer.live() / "spare";
  const auto move_in = [&](const fs::path& part) {
    return ::rename(part.c_str(), (spare / part.filename()).c_str()) == 0;
  };
  ::chmod(layer.view().c_str(), S_IRWXU);
  if (make_folder(spare) && move_in(layer.manifest()) && move_in(layer.view()) &&
      (!is_clean || write_file(spare / cleaned_mark, "")) && make_folders(cache.parent_path())) {
    // This fails if another run has returned its copy first.
    static_cast<void>(::rename(spare.c_str(), cache.c_str()));
  }
  static_cast<void>(remove_tree(spare));
}

}  // namespace troupe::layers

void troupe::prune_cache(const std::filesystem::path& folder) {
  keep_latest_caches(folder, layers::max_cached);
}
