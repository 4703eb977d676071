#include <cstdlib>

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

}  // namespace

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
  for (const auto* name : {"troupe.yaml", "troupe.yml", "troupe.json"}) {
    if (reading::is_present(root / name)) {
      return Project{.root = root, .file = root / name};
    }
  }
  return Project{.root = root};
}

}  // namespace troupe
