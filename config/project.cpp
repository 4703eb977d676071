#include <cstdlib>

#include <sys/stat.h>
#include <unistd.h>

#include "config/config.hpp"
#include "config/document/text.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

Loaded<Project> no_project(std::string file, std::string message) {
  return tl::make_unexpected(Problems{{.file = std::move(file), .message = std::move(message)}});
}

// The folder is resolved but not the file, so a linked config belongs to the folder of the link.
Loaded<Project> project_of(const fs::path& file, const std::string& named_by) {
  std::error_code error;
  const auto root = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  if (error || !reading::is_present(file)) {
    return no_project(file, "the config file does not exist; check the path in " + named_by);
  }
  return Project{.root = root, .file = root / file.filename()};
}

// Both a link and the file behind it must be the user's.
bool is_own(const fs::path& path) {
  struct stat entry{};
  struct stat target{};
  return ::lstat(path.c_str(), &entry) == 0 && entry.st_uid == ::geteuid() &&
         (::stat(path.c_str(), &target) != 0 || target.st_uid == ::geteuid());
}

// A config runs commands with the user's rights, and anyone can put one into a folder like /tmp.
Loaded<Project> project_above(const fs::path& folder, const fs::path& file) {
  if (is_own(folder) && is_own(file)) {
    return Project{.root = folder, .file = file};
  }
  return no_project(file, std::string(is_own(file) ? "its folder" : "this config") +
                              " belongs to another user, so it is not used from a subfolder. If "
                              "you trust it, name it with -c or TROUPE_CONFIG; otherwise `troupe "
                              "init` writes a config of your own here");
}

}  // namespace

std::optional<fs::path> config_in(const fs::path& folder) {
  for (const auto* name : {"troupe.yaml", "troupe.yml", "troupe.json"}) {
    if (reading::is_present(folder / name)) {
      return folder / name;
    }
  }
  return std::nullopt;
}

Loaded<Project> find_project(const std::optional<fs::path>& named) {
  if (named) {
    return project_of(*named, "-c");
  }
  if (const char* file = std::getenv("TROUPE_CONFIG"); file != nullptr && *file != '\0') {
    return project_of(file, "TROUPE_CONFIG");
  }
  std::error_code error;
  const auto root = fs::current_path(error);
  if (error) {
    return no_project("", "cannot use the current folder: " + error.message());
  }
  if (auto file = config_in(root)) {
    return Project{.root = root, .file = std::move(file)};
  }
  for (auto folder = root; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (const auto file = config_in(folder)) {
      return project_above(folder, *file);
    }
  }
  return Project{.root = root};
}

}  // namespace troupe
