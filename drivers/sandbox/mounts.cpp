#include "drivers/sandbox/mounts.hpp"

#include <algorithm>
#include <system_error>

#include <fnmatch.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace fs = std::filesystem;
using Mounts = std::vector<SandboxMount>;

fs::path resolved(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

bool holds_home(const fs::path& folder) {
  return folder == "/" || is_within(resolved(env_value("HOME").value_or("/")), folder);
}

// glob(3) would take the folder's own name for a pattern too.
std::vector<fs::path> find_matches(const fs::path& folder, const fs::path& pattern) {
  std::vector paths{folder};
  for (const auto& part : pattern) {
    std::vector<fs::path> next;
    for (const auto& path : paths) {
      if (part.native().find('*') != std::string::npos) {
        for (const auto& name : names_in(path).value_or(Names{})) {
          if (::fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) {
            next.push_back(path / name);
          }
        }
      } else if (std::error_code missing; fs::exists(path / part, missing)) {
        next.push_back(path / part);
      }
    }
    paths = std::move(next);
  }
  std::ranges::transform(paths, paths.begin(), resolved);
  std::erase(paths, fs::path());
  return paths;
}

void show_path(const fs::path& path, Mounts& mounts) {
  const auto target = resolved(path);
  if (target.empty()) {
    return;
  }
  mounts.push_back({SandboxMount::Kind::read_only, target, target});
  fs::path way;
  for (const auto& part : path) {
    std::error_code ignored;
    if (const auto next = way / part; fs::is_symlink(next, ignored) && !part.empty()) {
      mounts.push_back({SandboxMount::Kind::link, next, resolved(next)});
    }
    way = resolved(way / part);
  }
}

void leave_out(const fs::path& path, Mounts& mounts) {
  const auto holds_it = [&](const SandboxMount& mount) {
    return mount.kind == SandboxMount::Kind::read_only &&
           is_within(path.parent_path(), mount.target);
  };
  for (auto whole = std::ranges::find_if(mounts, holds_it); whole != mounts.end();
       whole = std::ranges::find_if(mounts, holds_it)) {
    const auto folder = whole->target;
    mounts.erase(whole);
    Mounts entries;
    for (const auto& name : names_in(folder).value_or(Names{})) {
      std::error_code no_link;
      const auto text = fs::read_symlink(folder / name, no_link);
      if (folder / name != path &&
          std::ranges::count(mounts, folder / name, &SandboxMount::target) == 0) {
        entries.push_back(
            no_link ? SandboxMount{SandboxMount::Kind::read_only, folder / name, folder / name}
                    : SandboxMount{SandboxMount::Kind::link, folder / name, text});
      }
    }
    mounts.insert(mounts.end(), entries.begin(), entries.end());
  }
}

bool is_covered(const fs::path& path, const Mounts& mounts) {
  const auto* mount = mount_at(path, mounts);
  return mount != nullptr && mount->kind != SandboxMount::Kind::omitted;
}

Mounts without_covered(Mounts mounts, const Mounts& shown) {
  // Each mount then follows those above it.
  std::ranges::stable_sort(mounts, {}, &SandboxMount::target);
  Mounts needed;
  for (auto& mount : mounts) {
    if (mount.kind == SandboxMount::Kind::omitted ||
        (!is_covered(mount.target, shown) && !is_covered(mount.target, needed))) {
      needed.push_back(std::move(mount));
    }
  }
  return needed;
}

}  // namespace troupe
