#include "drivers/posix/files.hpp"

#include <cerrno>
#include <cstdint>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

namespace troupe {
namespace fs = std::filesystem;

namespace {

// Unlinks the files in `folder`, and moves its subfolders to `heap`, so that no path grows long.
bool flatten(const fs::path& folder, const fs::path& heap) {
  for (const auto& name : names_in(folder).value_or(Names{})) {
    const auto path = folder / name;
    if (::unlink(path.c_str()) == 0) {
      continue;
    }
    struct stat facts{};
    const bool is_folder = ::lstat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
    const auto moved = heap / ("discarded-" + std::to_string(facts.st_ino));
    if (!is_folder || ::chmod(path.c_str(), 0700) != 0 ||
        ::rename(path.c_str(), moved.c_str()) != 0) {
      return false;
    }
  }
  return true;
}

std::optional<Names> names_from(DIR* stream, std::size_t limit) {
  if (stream == nullptr) {
    return std::nullopt;
  }
  Names names;
  for (errno = 0; const dirent* entry = ::readdir(stream); errno = 0) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      names.emplace(name);
    }
    if (names.size() > limit) {
      errno = EFBIG;
      break;
    }
  }
  const bool whole = errno == 0;
  ::closedir(stream);
  return whole ? std::optional(std::move(names)) : std::nullopt;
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
  if (!fd) {
    return std::nullopt;
  }
  auto bytes = read_up_to(fd.get(), limit);
  return errno == 0 ? std::optional(std::move(bytes)) : std::nullopt;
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

std::optional<Names> names_in(const fs::path& folder) {
  return names_from(::opendir(folder.c_str()), SIZE_MAX);
}

std::optional<Names> names_in(const Fd& folder, std::size_t limit) {
  Fd copy(::fcntl(folder.get(), F_DUPFD_CLOEXEC, 0));
  DIR* const stream = ::fdopendir(copy.get());
  if (stream != nullptr) {
    copy.release();  // The stream closes it.
  }
  return names_from(stream, limit);
}

Result<Done> remove_tree(const fs::path& folder) {
  while (::rmdir(folder.c_str()) != 0 && errno != ENOENT) {
    bool ok = (errno == ENOTEMPTY || errno == EEXIST) && flatten(folder, folder);
    const auto names = ok ? names_in(folder) : std::nullopt;
    for (const auto& name : names.value_or(Names{})) {
      ok = ok && flatten(folder / name, folder) && ::rmdir((folder / name).c_str()) == 0;
    }
    if (!names || !ok) {
      return system_failure("remove " + folder.string());
    }
  }
  return Done{};
}

}  // namespace troupe
