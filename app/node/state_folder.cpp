#include "app/node/state_folder.hpp"

#include <cerrno>
#include <system_error>

#include <sys/file.h>

#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe {
namespace fs = std::filesystem;

Result<Done> prepare_state_folder(const fs::path& state) {
  std::error_code error;
  fs::create_directories(state, error);
  if (!error && ::access(state.c_str(), R_OK | W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  // Only an empty folder is made private. In any other, Troupe's own files are private.
  if (!error && fs::is_empty(state, error)) {
    fs::permissions(state, fs::perms::owner_all, error);
  }
  if (error) {
    return fail(Fault::storage, "cannot write to the state folder " + state.string() + ": " +
                                    error.message() + "; fix that, or set `state` in troupe.yaml");
  }
  return make_folder(AttemptFolder::parent(state));
}

Result<std::optional<Fd>> try_lock_state(const fs::path& state) {
  auto folder = open_folder(state);
  if (!folder) {
    return failure_of(folder);
  }
  if (::flock(folder->get(), LOCK_EX | LOCK_NB) == 0) {
    return std::optional(std::move(*folder));
  }
  if (errno == EWOULDBLOCK) {
    return std::optional<Fd>();
  }
  return system_failure("lock " + state.string());
}

Result<std::string> identity_of(const std::filesystem::path& state) {
  const auto file = identity_in(state);
  if (auto known = read_regular_file(file, 64)) {
    return std::move(*known);
  }
  auto made = RunId::generate().text;
  return layers::write_whole(file, [&](int fd) { return write_all(fd, made); }).map([&](Done) {
    return made;
  });
}

}  // namespace troupe
