#include "drivers/posix/fd.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>

namespace troupe {
namespace {

using Chunk = std::array<char, 64UL * 1024>;  // A pipe holds this much.

}  // namespace

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return system_failure("make a pipe");
  }
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

Result<Fd> memory_file(std::string_view bytes) {
  Fd fd(::memfd_create("troupe", MFD_CLOEXEC));
  if (!fd || !write_all(fd.get(), bytes) || ::lseek(fd.get(), 0, SEEK_SET) != 0) {
    return system_failure("make a file in memory");
  }
  return fd;
}

void make_nonblocking(const Fd& fd) { ::fcntl(fd.get(), F_SETFL, O_NONBLOCK); }

tl::unexpected<Failure> system_failure(std::string_view action) {
  const auto cause = std::generic_category().message(errno);
  return fail(Fault::storage, "cannot " + std::string(action) + ": " + cause);
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::string read_chunk(Fd& fd) {
  Chunk chunk;
  const auto count = ::read(fd.get(), chunk.data(), chunk.size());
  if (count > 0) {
    return {chunk.data(), static_cast<std::size_t>(count)};
  }
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    fd.close();
  }
  return {};
}

std::string read_up_to(int fd, std::size_t limit) {
  std::string bytes;
  Chunk chunk;
  while (bytes.size() < limit) {
    const auto count = ::read(fd, chunk.data(), std::min(chunk.size(), limit - bytes.size()));
    if (count > 0) {
      bytes.append(chunk.data(), static_cast<std::size_t>(count));
    } else if (count == 0) {
      break;
    } else if (errno != EINTR) {
      return bytes;
    }
  }
  errno = 0;
  return bytes;
}

}  // namespace troupe
