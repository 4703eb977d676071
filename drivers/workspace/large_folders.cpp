#include "drivers/workspace/large_folders.hpp"

#include <algorithm>

#include <mntent.h>
#include <sys/stat.h>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

struct CopyLimits {
  std::int64_t entries = 20'000;
  std::int64_t bytes = 256L << 20;
};

bool exceeds(const fs::path& folder, CopyLimits& left) {
  const auto names = names_in(folder).value_or(Names{});
  left.entries -= std::ssize(names);
  return left.entries < 0 || std::ranges::any_of(
                                 names,
                                 [&](const std::string& name) {
                                   const auto entry = stat_entry(folder / name);
                                   left.bytes -= entry.kind == Kind::file ? entry.size : 0;
                                   return left.bytes < 0 || (entry.kind == Kind::folder &&
                                                             exceeds(folder / name, left));
                                 });
}

// An overlay would not show what is mounted below the folder.
bool has_mounts_below(const fs::path& folder) {
  FILE* const table = ::setmntent("/proc/self/mounts", "re");
  if (table == nullptr) {
    return true;
  }
  bool found = false;
  mntent mount{};
  std::string line(1 << 16, '\0');
  while (!found && ::getmntent_r(table, &mount, line.data(), 1 << 16) != nullptr) {
    found = path_from(folder, mount.mnt_dir).has_value();
  }
  ::endmntent(table);
  return found;
}

}  // namespace

// A sandbox maps only the node's own user and group, and an overlay cannot write for another.
bool suits_an_overlay(const fs::path& folder) {
  const auto found = stat_entry(folder);
  CopyLimits limits;
  return found.uid == ::geteuid() && found.gid == ::getegid() && exceeds(folder, limits) &&
         !has_mounts_below(folder);
}

Result<std::vector<SandboxMount>> create_overlays(const Origin& origin) {
  const LayerFolder layer{origin.request.layer};
  std::vector<SandboxMount> mounts;
  for (const auto& path : origin.mounted) {
    const auto folder = origin.request.folder / path;
    const auto work = layer.live() / "work" / std::to_string(mounts.size());
    const auto made =
        make_folders(layer.upper(path)).and_then([&](Done) { return make_folders(work); });
    if (!made) {
      return failure_of(made);
    }
    // The job sees this mode as the folder's.
    ::chmod(layer.upper(path).c_str(), stat_entry(folder).mode);
    mounts.push_back({SandboxMount::Kind::overlay, folder, folder, layer.upper(path), work});
  }
  return mounts;
}

}  // namespace troupe::layers
