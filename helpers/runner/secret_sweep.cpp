#include "helpers/runner/secret_sweep.hpp"

#include <algorithm>
#include <cerrno>

#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/secrets/encoded_secrets.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

class SecretSweeper {
 public:
  explicit SecretSweeper(const std::vector<std::string>& secrets)
      : forms_(with_base64_forms(secrets)) {
    for (const auto& form : forms_) {
      overlap_ = std::max(overlap_, 4 * form.size());  // Percent-encoding can triple a form.
    }
  }

  // `name` is what the list calls the folder.
  Result<Done> sweep(const fs::path& folder, const std::string& name) {
    ::chmod(folder.c_str(), mode_of(folder) | S_IRWXU);
    const auto entries = forms_.empty() ? Names{} : names_in(folder);
    Result<Done> outcome = entries ? Result<Done>() : system_failure("read " + folder.string());
    for (const auto& entry : entries.value_or(Names{})) {
      // The project's own repository is no part of a layer.
      if (outcome && !(name.empty() && entry == ".git")) {
        outcome = sweep_entry(folder / entry, name + entry);
      }
    }
    return outcome;
  }

  [[nodiscard]] const std::string& dropped() const { return dropped_; }

 private:
  static mode_t mode_of(const fs::path& path) {
    struct stat facts{};
    return ::lstat(path.c_str(), &facts) == 0 ? facts.st_mode : 0;
  }

  Result<Done> sweep_entry(const fs::path& path, const std::string& name) {
    const auto mode = mode_of(path);
    const bool is_named = holds_encoded(name, forms_);
    if (S_ISDIR(mode) && !is_named) {
      return sweep(path, name + '/');
    }
    std::error_code no_link;
    if (!is_named &&
        !(S_ISREG(mode) ? file_holds_secret(path, mode)
                        : holds_encoded(fs::read_symlink(path, no_link).native(), forms_))) {
      return Done{};
    }
    dropped_.append(is_named ? "(a name that holds a secret)" : name).push_back('\0');
    if (S_ISDIR(mode)) {
      return remove_tree(path);
    }
    // A file on a read-only mount is the host's own, and no part of a layer.
    return ::unlink(path.c_str()) == 0 || errno == EROFS || errno == EBUSY
               ? Result<Done>()
               : system_failure("remove " + path.string());
  }

  // A file that cannot be read to its end counts as holding one.
  [[nodiscard]] bool file_holds_secret(const fs::path& path, mode_t mode) const {
    constexpr std::size_t piece_bytes = 4UL << 20;
    if ((mode & S_IRUSR) == 0) {
      ::chmod(path.c_str(), mode | S_IRUSR);
    }
    const Fd file = open_regular_file(path);
    for (std::string window; file;) {
      const auto piece = read_up_to(file.get(), piece_bytes);
      if (errno != 0 || holds_encoded(window += piece, forms_)) {
        break;
      }
      if (piece.size() < piece_bytes) {
        return false;
      }
      window.erase(0, window.size() - std::min(window.size(), overlap_));
    }
    return true;
  }

  std::vector<std::string> forms_;
  std::size_t overlap_ = 0;
  std::string dropped_;
};

}  // namespace

Result<Done> sweep_secrets(const SecretSweep& sweep, const std::vector<std::string>& secrets) {
  SecretSweeper sweeper(secrets);
  return sweeper.sweep(sweep.workspace, "")
      .and_then([&](Done) { return sweeper.sweep(sweep.home, "~/"); })
      .and_then([&](Done) { return write_file(sweep.list, sweeper.dropped()); });
}

}  // namespace troupe
