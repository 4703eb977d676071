#include "drivers/workspace/place.hpp"

#include <cerrno>
#include <climits>

#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Only root can give a file away, and not on every file system.
void try_to_own(int fd, const char* name, const Version& version) {
  [[maybe_unused]] const int ignored =
      ::fchownat(fd, name, version.uid, version.gid, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH);
}

bool finish(const Fd& fd, const Version& version) {
  try_to_own(fd.get(), "", version);  // The owner is set first, since chown clears setuid.
  return ::fchmod(fd.get(), version.mode) == 0 && ::fsync(fd.get()) == 0;
}

}  // namespace

Place::Place(const fs::path& path)
    : parent_(open_without_links(path.parent_path(), O_DIRECTORY)),
      blocked_(!parent_ && errno != ENOENT),
      name_(path.filename()) {}

Kind Place::kind() const { return stat_entry(name_, parent_.get()).kind; }

bool Place::holds(const Side& side) const {
  const auto now = stat_entry(name_, parent_.get());
  if (now.kind != side.version.kind) {
    return false;
  }
  if (now.kind == Kind::link) {
    return link_text(name_, parent_.get()) == read_regular_file(side.contents, PATH_MAX);
  }
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  return now.kind != Kind::file || (now.mode == side.version.mode &&
                                    same_contents(Fd(::openat(parent_.get(), name_.c_str(), flags)),
                                                  open_regular_file(side.contents)));
}

bool Place::create(const Side& side) const {
  if (side.version.kind == Kind::file) {
    return create_file(side);
  }
  if (side.version.kind == Kind::folder) {
    constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_DIRECTORY;
    if (::mkdirat(parent_.get(), name_.c_str(), 0700) != 0) {
      return false;
    }
    auto version = side.version;
    // A new folder inherits setgid from a shared parent.
    version.mode |= stat_entry(name_, parent_.get()).mode & S_ISGID;
    return finish(Fd(::openat(parent_.get(), name_.c_str(), flags)), version);
  }
  const auto text = read_regular_file(side.contents, PATH_MAX);
  if (!text || ::symlinkat(text->c_str(), parent_.get(), name_.c_str()) != 0) {
    return false;
  }
  try_to_own(parent_.get(), name_.c_str(), side.version);
  return true;
}

bool Place::create_file(const Side& side) const {
  const Fd source = open_regular_file(side.contents);
  if (!source) {
    return false;
  }
  const Fd file(
      ::openat(parent_.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // A job's file has no recorded time. It gets the current one, so that build tools notice it.
  return file && copy_contents(source.get(), file.get()) &&
         (side.version.mtime == 0 || set_mtime(name_, side.version.mtime, parent_.get())) &&
         finish(file, side.version);
}

bool Place::remove() const {
  const auto found = kind();
  return found == Kind::absent ||
         ::unlinkat(parent_.get(), name_.c_str(), found == Kind::folder ? AT_REMOVEDIR : 0) == 0;
}

bool Place::move_to(const Place& other) const {
  return ::renameat(parent_.get(), name_.c_str(), other.parent_.get(), other.name_.c_str()) == 0;
}

bool Place::sync_folder() const { return !parent_ || ::fsync(parent_.get()) == 0; }

}  // namespace troupe::layers
