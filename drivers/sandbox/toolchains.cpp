#include "drivers/sandbox/toolchains.hpp"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <mutex>
#include <set>
#include <sstream>
#include <system_error>

#include "drivers/posix/files.hpp"
#include "drivers/sandbox/toolchain_homes.hpp"
#include "drivers/sandbox/toolchain_settings.hpp"

namespace troupe {
namespace fs = std::filesystem;
using Mounts = std::vector<SandboxMount>;

namespace {

// Searching PATH takes milliseconds, and what is installed seldom changes.
constexpr auto search_lifetime = std::chrono::seconds(10);

struct Toolchains {
  Mounts mounts;
  std::set<fs::path> installations;  // Settings are looked for in these top folders.
  std::set<fs::path> places;         // The search has relied on what is at these paths.
};

// Resolves a path link by link. Adds the place of each link on the way, and returns the end.
fs::path trace_links(const fs::path& path, std::set<fs::path>& links) {
  constexpr std::size_t max_links = 40;
  fs::path way;
  for (const auto& part : path) {
    std::error_code no_link;
    const auto next = (way / part).lexically_normal();
    const auto text = fs::read_symlink(next, no_link);
    if (no_link || links.size() >= max_links) {
      way = next;
    } else {
      way = links.insert(next).second ? trace_links(way / text, links) : resolved(next);
    }
  }
  return way;
}

bool has_any_within(const std::set<fs::path>& places, const fs::path& workspace) {
  return !workspace.empty() && std::ranges::any_of(places, [&](const auto& place) {
    return is_within(place, workspace);
  });
}

// A way through the workspace is not followed, since a job or a pull request could redirect it.
bool may_follow(const fs::path& path, const fs::path& workspace, Toolchains& found) {
  std::set<fs::path> places;
  auto end = trace_links(path, places);
  places.insert(std::move(end));
  const bool stays_outside = !has_any_within(places, workspace);
  found.places.merge(places);
  return stays_outside;
}

bool has(const fs::path& folder, const char* name) { return !resolved(folder / name).empty(); }

void show_parts(const fs::path& root, std::initializer_list<const char*> names, Mounts& mounts) {
  for (const char* name : names) {
    show_path(root / name, mounts);
  }
}

// Shows named parts of a prefix and never the whole, since credentials lie beside them: etc/npmrc,
// .condarc, credentials.toml, or the .env of a project whose bin folder is on PATH.
void show_prefix(const fs::path& root, Mounts& mounts) {
  show_parts(root, {"lib", "lib64", "libexec", "include", "pyvenv.cfg"}, mounts);
  if (root.filename() != ".local") {  // Every program keeps the user's data in .local/share.
    show_parts(root, {"share"}, mounts);
  }
  if (has(root, "shims")) {  // pyenv, rbenv, asdf and mise have shims.
    show_parts(root, {"bin", "shims", "versions", "version", "installs", "plugins", "pyenv.d"},
               mounts);
  }
  if (has(root, "conda-meta")) {
    show_parts(root, {"bin", "ssl", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}, mounts);
  }
  if (has(root, "pkg/tool")) {  // This is an installation of Go.
    show_parts(root, {"pkg", "src", "go.env", "VERSION"}, mounts);
  }
  if (has(root, "bin/java") || has(root, "bin/mvn")) {
    show_parts(root, {"boot", "conf/security", "conf/logging", "jmods", "release"}, mounts);
  }
  if (has(root, "bin/rustup")) {
    show_parts(rustup_home(), {"toolchains", "settings.toml"}, mounts);
  }
}

// Shows the real path of a program, or of a folder of programs, with the rest of its installation.
void show_installation(const fs::path& path, Toolchains& found) {
  fs::path packages;
  for (const auto& part : path) {
    packages /= part;
    if (part == "node_modules") {
      show_path(packages, found.mounts);
      found.installations.insert(packages.parent_path());
      return;
    }
  }
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const auto folder = is_folder ? path : path.parent_path();
  const auto name = folder.filename();
  const bool is_in_prefix = name == "bin" || name == "sbin" || name == "shims";
  show_path(is_in_prefix ? folder : path, found.mounts);
  if (is_in_prefix && !holds_home(folder.parent_path())) {
    show_prefix(folder.parent_path(), found.mounts);
    found.installations.insert(folder.parent_path());
  } else if (is_folder || is_in_prefix) {
    found.installations.insert(folder);
  }
}

void show_program(const fs::path& path, Toolchains& found) {
  const auto target = resolved(path);
  if (target.empty() || holds_home(target)) {
    return;
  }
  show_path(path, found.mounts);
  if (!is_within(target, "/usr")) {
    show_installation(target, found);
  }
}

// Every job sees /usr whole, with the toolchains in it, whether or not they are on PATH.
std::set<fs::path> system_installations() {
  std::set<fs::path> installations{"/usr", "/usr/local", "/usr/share/maven", "/usr/share/gradle"};
  for (const auto& name : names_in("/usr/local").value_or(Names{})) {
    installations.insert(fs::path("/usr/local") / name);
  }
  for (auto& java : find_matches("/usr/lib/jvm", "*")) {
    installations.insert(std::move(java));
  }
  return installations;
}

// Showing only named parts hides most settings. Others lie inside a part, or in a folder that is
// shown whole, such as pyenv's `versions`.
Mounts without_settings(Toolchains found) {
  for (const auto& path : toolchain_settings(found.installations)) {
    std::erase_if(found.mounts, [&](const auto& mount) { return mount.target == path; });
    found.mounts.push_back({SandboxMount::Kind::omitted, path});
  }
  return without_covered(std::move(found.mounts), system_mounts());
}

Toolchains search_path(const std::string& path_variable, const fs::path& workspace) {
  Toolchains found{.installations = system_installations()};
  found.installations.merge(show_toolchain_homes(found.mounts));
  std::set<fs::path> linked;
  std::istringstream folders(path_variable);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto target = folder.starts_with('/') ? resolved(folder) : fs::path();
    if (target.empty() || target.parent_path() == "/usr" || holds_home(target) ||
        !may_follow(folder, workspace, found)) {
      continue;
    }
    show_program(folder, found);
    if (is_within(target, "/usr")) {
      found.installations.insert({target, target.parent_path()});
    }
    std::error_code error;
    for (fs::directory_iterator entry(target, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code dangling;
      if (entry->is_symlink(dangling) && entry->is_regular_file(dangling) &&
          ::access(entry->path().c_str(), X_OK) == 0 &&
          may_follow(entry->path(), workspace, found)) {
        linked.insert(resolved(entry->path()));
      }
    }
  }
  for (const auto& program : linked) {
    if (!is_covered(program, found.mounts)) {
      show_program(program, found);
    }
  }
  auto places = std::move(found.places);
  return {.mounts = without_settings(std::move(found)), .places = std::move(places)};
}

// The kept search is for no workspace, and serves each that it did not come across.
Mounts recent_search(const std::string& path_variable, const fs::path& workspace) {
  static std::mutex mutex;
  static std::string searched;
  static Toolchains found;
  static std::chrono::steady_clock::time_point stale_at;
  const std::scoped_lock lock(mutex);
  if (const auto now = std::chrono::steady_clock::now();
      searched != path_variable || now >= stale_at) {
    found = search_path(path_variable, {});
    searched = path_variable;
    stale_at = now + search_lifetime;
  }
  return has_any_within(found.places, workspace) ? search_path(path_variable, workspace).mounts
                                                 : found.mounts;
}

}  // namespace

Mounts toolchain_mounts(const std::string& path_variable, const fs::path& executable,
                        const fs::path& workspace) {
  Toolchains found{recent_search(path_variable, workspace)};
  if (!may_follow(executable, workspace, found)) {
    return found.mounts;
  }
  show_program(executable, found);
  if (const auto start = read_regular_file(resolved(executable), 256);
      start && start->starts_with("#!")) {
    std::string interpreter;
    std::istringstream(start->substr(2)) >> interpreter;
    if (interpreter.starts_with('/') && may_follow(interpreter, workspace, found)) {
      show_program(interpreter, found);
    }
  }
  return without_settings(std::move(found));
}

Mounts mounts_for_image(const fs::path& executable, const fs::path& helpers,
                        const fs::path& project) {
  Mounts mounts;
  if (is_within(executable, helpers) || (project != "/" && is_within(executable, project))) {
    show_path(executable, mounts);
  }
  return mounts;
}

}  // namespace troupe
