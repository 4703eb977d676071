#include "drivers/posix/folder_lock.hpp"

#include <cerrno>
#include <thread>

#include <sys/file.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

bool is_still_at(const Fd& opened, const std::filesystem::path& path) {
  struct stat ours{};
  struct stat there{};
  return ::fstat(opened.get(), &ours) == 0 && ::stat(path.c_str(), &there) == 0 &&
         ours.st_ino == there.st_ino;
}

}  // namespace

Result<Fd> lock_folder(const std::filesystem::path& folder, Duration timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  auto lock = open_folder(folder);
  while (lock) {
    const bool locked = ::flock(lock->get(), LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno != EWOULDBLOCK) {
      return system_failure("lock " + folder.string());
    }
    if (locked && is_still_at(*lock, folder)) {
      break;
    }
    if (should_stop() || std::chrono::steady_clock::now() >= deadline) {
      return fail(Fault::unavailable, "another process is still at work in " + folder.string());
    }
    if (locked) {
      lock = make_folder(folder).and_then([&](Done) { return open_folder(folder); });
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return lock;
}

}  // namespace troupe
