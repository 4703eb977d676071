#include "drivers/posix/files.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>

namespace troupe {
namespace fs = std::filesystem;

namespace {

void make_folders_writable(const fs::path& root) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (fs::is_directory(entry->symlink_status(ignored))) {
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, ignored);
    }
  }
}

}  // namespace

Fd open_regular_file(const fs::path& file) {
  Fd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
  struct stat facts{};
  if (fd && (::fstat(fd.get(), &facts) != 0 || !S_ISREG(facts.st_mode))) {
    fd.close();
    errno = EINVAL;
  }
  return fd;
}

std::optional<std::string> read_regular_file(const fs::path& file, std::size_t limit) {
  const Fd fd = open_regular_file(file);
  return fd ? std::optional(read_up_to(fd.get(), limit)) : std::nullopt;
}

Result<Done> write_file(const fs::path& file, std::string_view bytes) {
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const Fd fd(::open(file.c_str(), flags, 0600));
  if (!fd || !write_all(fd.get(), bytes)) {
    return system_failure("write " + file.string());
  }
  return Done{};
}

Result<Done> make_folder(const fs::path& folder) {
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    return system_failure("create " + folder.string());
  }
  return Done{};
}

Result<Fd> open_folder(const fs::path& folder) {
  Fd fd(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!fd) {
    return system_failure("open " + folder.string());
  }
  return fd;
}

Result<Done> remove_tree(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error) {
    make_folders_writable(folder);
    fs::remove_all(folder, error);
  }
  if (error) {
    return fail(Fault::storage, "cannot remove " + folder.string() + ": " + error.message());
  }
  return Done{};
}

}  // namespace troupe
