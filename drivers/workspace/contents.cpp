#include "drivers/workspace/contents.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>

#include "drivers/posix/files.hpp"

namespace troupe::layers {
namespace {

off_t size_of(int fd) { return ::lseek(fd, 0, SEEK_END); }

// Returns the first offset from `at` on that is not known to be in a hole.
off_t next_data(int fd, off_t at, off_t size) {
  const off_t found = ::lseek(fd, at, SEEK_DATA);
  if (found >= 0) {
    return found;
  }
  return errno == ENXIO ? size : at;
}

}  // namespace

bool copy_contents(int from, int to) {
  if (::ioctl(to, FICLONE, from) == 0) {
    return true;
  }
  const off_t size = size_of(from);
  for (off_t at = next_data(from, 0, size); at < size; at = next_data(from, at, size)) {
    const off_t hole = ::lseek(from, at, SEEK_HOLE);
    const auto length = static_cast<std::size_t>((hole > at ? hole : size) - at);
    const auto sent = ::lseek(to, at, SEEK_SET) < 0 ? -1 : ::sendfile(to, from, &at, length);
    if (sent <= 0) {
      return sent == 0;  // Someone has truncated the file meanwhile.
    }
    if (at == size) {
      return true;
    }
  }
  return ::ftruncate(to, size) == 0;
}

bool same_contents(const Fd& one, const Fd& other) {
  constexpr off_t chunk = 1 << 18;
  const off_t size = size_of(one.get());
  if (size < 0 || size != size_of(other.get())) {
    return false;
  }
  const auto skip_holes = [&](off_t at) {
    return std::min(next_data(one.get(), at, size), next_data(other.get(), at, size));
  };
  for (off_t at = skip_holes(0); at < size; at = skip_holes(at + chunk)) {
    ::lseek(one.get(), at, SEEK_SET);
    ::lseek(other.get(), at, SEEK_SET);
    const auto bytes = read_up_to(one.get(), chunk);
    if (bytes.empty() || bytes != read_up_to(other.get(), chunk)) {
      return false;
    }
  }
  return true;
}

Result<Done> write_whole(const fs::path& file, const std::function<bool(int)>& fill) {
  const auto draft = file.string() + ".draft";
  const Fd fd(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!fd || !fill(fd.get()) || ::fsync(fd.get()) != 0 ||
      ::rename(draft.c_str(), file.c_str()) != 0) {
    auto failure = system_failure("write " + file.string());
    ::unlink(draft.c_str());  // The draft may be what has filled the disk.
    return failure;
  }
  return Done{};
}

Result<Done> write_copy(const fs::path& file, const Fd& source) {
  return write_whole(file, [&](int fd) { return copy_contents(source.get(), fd); });
}

Result<Done> share_file(const fs::path& from, const fs::path& to) {
  return ::link(from.c_str(), to.c_str()) == 0 ? sync_path(to)
                                               : write_copy(to, open_regular_file(from));
}

Result<Done> sync_path(const fs::path& path) {
  const Fd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd || ::fsync(fd.get()) != 0) {
    return system_failure("write " + path.string());
  }
  return Done{};
}

}  // namespace troupe::layers
