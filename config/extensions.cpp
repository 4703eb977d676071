#include "config/extensions.hpp"

#include <system_error>

namespace troupe {
namespace {

namespace fs = std::filesystem;

bool is_extension(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return fs::exists(path / "index.ts", ignored) || fs::exists(path / "index.js", ignored) ||
           fs::exists(path / "package.json", ignored);
  }
  return fs::is_regular_file(path, ignored) &&
         (path.extension() == ".ts" || path.extension() == ".js");
}

// Adds what pi itself would find in a folder of extensions.
void add_extensions_in(const fs::path& folder, std::set<fs::path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_extension(entry->path())) {
      found.insert(entry->path());
    }
  }
}

}  // namespace

Checked<std::set<fs::path>> find_extensions(const RunSpec& spec, const fs::path& workspace) {
  std::set<fs::path> found;
  add_extensions_in(workspace / ".pi" / "extensions", found);
  if (!spec.packages) {
    return found;
  }
  for (const auto& path : spec.extensions) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
      return refuse(Reason::extension_not_found,
                    "the extension " + path.string() + " does not exist");
    }
    if (fs::is_directory(path, ignored) && !is_extension(path)) {
      add_extensions_in(path, found);
    } else {
      found.insert(path);
    }
  }
  return found;
}

}  // namespace troupe
