#include "drivers/workspace/tree.hpp"

#include <array>
#include <cerrno>
#include <climits>

#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t second = 1'000'000'000;

// Times too far off to count in nanoseconds wrap around.
std::int64_t nanoseconds_of(const timespec& time) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * second +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

Kind kind_of(mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFREG: return Kind::file;
    case S_IFLNK: return Kind::link;
    case S_IFDIR: return Kind::folder;
    default: return Kind::special;
  }
}

bool copy_file(const Fd& source, const fs::path& to, mode_t mode) {
  const Fd copy(::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return copy && copy_contents(source.get(), copy.get()) && ::fchmod(copy.get(), mode) == 0;
}

Result<Done> copy_entries(const Paths& names, const fs::path& from, const fs::path& to,
                          std::set<fs::path>& skip) {
  auto copied = make_folder(to);
  for (auto name = names.begin(); copied && name != names.end(); ++name) {
    copied = copy_tree(from / *name, to / *name, skip);
  }
  return copied;
}

Version version_in(const struct stat& facts) {
  return {.kind = kind_of(facts.st_mode),
          .mode = facts.st_mode & ALLPERMS,
          .uid = facts.st_uid,
          .gid = facts.st_gid,
          .size = facts.st_size,
          .mtime = nanoseconds_of(facts.st_mtim),
          .ctime = nanoseconds_of(facts.st_ctim),
          .inode = facts.st_ino};
}

}  // namespace

Version stat_entry(const fs::path& path, int from) {
  struct stat facts{};
  return ::fstatat(from, path.c_str(), &facts, AT_SYMLINK_NOFOLLOW) == 0 ? version_in(facts)
                                                                         : Version{};
}

Version version_of(const Fd& file) {
  struct stat facts{};
  return ::fstat(file.get(), &facts) == 0 ? version_in(facts) : Version{};
}

bool is_same_inode(const fs::path& path, const Version& earlier) {
  struct statx facts{};
  return ::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &facts) ==
             0 &&
         facts.stx_ino == earlier.inode && (facts.stx_mask & STATX_BTIME) != 0 &&
         nanoseconds_of({facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec}) <= earlier.ctime;
}

bool is_opaque(const fs::path& folder) {
  char value = 0;
  return ::lgetxattr(folder.c_str(), "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

std::string link_text(const fs::path& link, int from) {
  std::array<char, PATH_MAX> text;
  const auto length = ::readlinkat(from, link.c_str(), text.data(), text.size());
  return {text.data(), length < 0 ? 0 : static_cast<std::size_t>(length)};
}

Fd open_without_links(const fs::path& path, int flags) {
  open_how how{.flags = static_cast<unsigned>(flags | O_RDONLY | O_CLOEXEC | O_NONBLOCK),
               .resolve = RESOLVE_NO_SYMLINKS};
  return Fd(static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

Fd open_job_entry(const Origin& origin, const std::string& path, Kind kind) {
  const auto root =
      origin.in_place ? origin.request.folder : LayerFolder{origin.request.layer}.live();
  const Fd top(::open(root.c_str(), O_PATH | O_CLOEXEC));
  open_how how{.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
               .resolve = RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH};
  const auto below = path_from(root, origin.job_file(path)).value_or(".");
  Fd entry(static_cast<int>(::syscall(SYS_openat2, top.get(), below.c_str(), &how, sizeof how)));
  if (version_of(entry).kind != kind) {
    return {};
  }
  // Opening a FIFO, even for a moment, would wake a job that waits to write to it.
  const auto same = "/proc/self/fd/" + std::to_string(entry.get());
  return kind == Kind::link ? std::move(entry)
                            : Fd(::open(same.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

bool set_mtime(const fs::path& path, std::int64_t mtime, int from) {
  const auto fraction = (mtime % second + second) % second;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {(mtime - fraction) / second, fraction}}};
  return ::utimensat(from, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) == 0;
}

fs::path real_path(const fs::path& path) {
  std::error_code unreachable;
  auto real = fs::weakly_canonical(fs::absolute(path), unreachable);
  return unreachable ? fs::absolute(path) : real;
}

void make_readable(const fs::path& path, const Version& found) {
  const auto mode = applied_mode(found);
  if (found.kind != Kind::link && (~found.mode & mode) != 0) {
    ::chmod(path.c_str(), mode);
  }
}

Result<Done> make_folders(const fs::path& folder) {
  if (stat_entry(folder).kind != Kind::absent) {
    return Done{};
  }
  return make_folders(folder.parent_path()).and_then([&](Done) { return make_folder(folder); });
}

Result<Done> remove_entry(const fs::path& path) {
  if (stat_entry(path).kind == Kind::folder) {
    ::chmod(path.c_str(), S_IRWXU);
    return remove_tree(path);
  }
  if (::unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR) {
    return system_failure("remove " + path.string());
  }
  return Done{};
}

tl::unexpected<Failure> copy_failure(const fs::path& from) {
  const bool lasts = errno == EINVAL || errno == EFBIG || errno == EOPNOTSUPP;
  const auto failure = system_failure("copy " + from.string());
  return lasts ? fail(Fault::invalid, failure.value().message) : failure;
}

Result<Done> copy_tree(const fs::path& from, const fs::path& to, std::set<fs::path>& skip) {
  const auto entry =
      skip.contains(from) || to.native().size() >= PATH_MAX ? Version{} : stat_entry(from);
  const auto mode = entry.mode & ACCESSPERMS;
  bool made = false;
  if (entry.kind == Kind::link) {
    made = ::symlink(link_text(from).c_str(), to.c_str()) == 0;
  } else if (const Fd file = entry.kind == Kind::file ? open_without_links(from) : Fd()) {
    made = copy_file(file, to, mode);
  } else if (const auto names = entry.kind == Kind::folder ? names_in(from) : std::nullopt) {
    if (auto copied = copy_entries(*names, from, to, skip); !copied) {
      return copied;
    }
    made = ::chmod(to.c_str(), mode) == 0;
  } else {
    skip.insert(from);
    return Done{};
  }
  if (!made || !set_mtime(to, entry.mtime)) {
    return copy_failure(from);
  }
  return Done{};
}

}  // namespace troupe::layers
