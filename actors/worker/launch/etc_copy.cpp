#include "actors/worker/launch/etc_copy.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <sys/stat.h>

#include "drivers/git/digest.hpp"
#include "drivers/posix/room.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/tree_sync.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_etc_entries = 5000;
constexpr std::int64_t max_etc_file_bytes = 4L << 20;
constexpr std::int64_t min_free_bytes_for_copy = 1L << 30;

struct EtcEntry {
  layers::Version version;
  fs::path source;  // For a link, this is its text.
};

// An EtcCopy is the part of /etc that some mounts show. Its paths are relative to /etc.
class EtcCopy {
 public:
  explicit EtcCopy(const std::vector<SandboxMount>& mounts) {
    for (const auto& mount : mounts) {
      const auto path = mount.target.lexically_relative("/etc");
      for (auto above = path.parent_path(); !above.empty(); above = above.parent_path()) {
        entries_.try_emplace(above, layers::Version{.kind = layers::Kind::folder});
      }
      if (mount.kind == SandboxMount::Kind::link) {
        entries_[path] = {{.kind = layers::Kind::link}, mount.source};
      } else {
        list(path, layers::real_path(mount.source));
      }
    }
  }

  // The stamp is written last and only once all is on the disk, so a torn copy has none.
  [[nodiscard]] bool update(const fs::path& copy) const {
    const auto stamp_file = copy.string() + ".stamp";
    const auto wanted = stamp();
    if (is_too_large_ || read_regular_file(stamp_file, wanted.size()) == wanted) {
      return !is_too_large_ && layers::stat_entry(copy).kind == layers::Kind::folder;
    }
    ::unlink(stamp_file.c_str());
    return layers::make_folders(copy) && ::chmod(copy.c_str(), 0755) == 0 &&
           disk_room(copy).bytes.free > min_free_bytes_for_copy && remove_strangers(copy, "") &&
           std::ranges::all_of(entries_,
                               [&](const auto& one) { return put(copy, one.first, one.second); }) &&
           layers::sync_tree(copy) && write_file(stamp_file, wanted);
  }

 private:
  // The copy belongs to the node's user, so it takes only what everybody may read.
  void list(const fs::path& path, const fs::path& source) {
    const auto version = layers::stat_entry(source);
    const unsigned needed = version.kind == layers::Kind::folder ? S_IROTH | S_IXOTH : S_IROTH;
    is_too_large_ =
        is_too_large_ || entries_.size() > max_etc_entries || version.size > max_etc_file_bytes;
    if (is_too_large_ || (version.mode & needed) != needed ||
        version.kind == layers::Kind::special) {
      return;
    }
    entries_[path] = {
        version, version.kind == layers::Kind::link ? fs::path(layers::link_text(source)) : source};
    if (version.kind == layers::Kind::folder) {
      for (const auto& name : names_in(source).value_or(Names{})) {
        list(path / name, source / name);
      }
    }
  }

  [[nodiscard]] std::string stamp() const {
    Digest digest(Digest::Algorithm::sha256);
    for (const auto& [path, entry] : entries_) {
      digest.add(fmt::format("{}\n{}\n{} {} {}\n", path.native(), entry.source.native(),
                             entry.version.inode, entry.version.ctime, entry.version.size));
    }
    return digest.hex();
  }

  [[nodiscard]] bool remove_strangers(const fs::path& copy, const fs::path& folder) const {
    return std::ranges::all_of(names_in(copy / folder).value_or(Names{}), [&](const auto& name) {
      const auto path = folder / name;
      const auto kind = layers::stat_entry(copy / path).kind;
      if (const auto known = entries_.find(path);
          known == entries_.end() || known->second.version.kind != kind) {
        return layers::remove_entry(copy / path).has_value();
      }
      return kind != layers::Kind::folder || remove_strangers(copy, path);
    });
  }

  // Jobs may be reading the copy, so each file is replaced in one step.
  static bool put(const fs::path& copy, const fs::path& path, const EtcEntry& entry) {
    const auto place = copy / path;
    if (entry.version.kind == layers::Kind::folder) {
      return make_folder(place) && ::chmod(place.c_str(), 0755) == 0;
    }
    const auto draft = copy.string() + ".draft";
    std::set<fs::path> unreadable;
    ::unlink(draft.c_str());
    return (entry.version.kind == layers::Kind::link
                ? ::symlink(entry.source.c_str(), draft.c_str()) == 0
                : layers::copy_tree(entry.source, draft, unreadable).has_value()) &&
           ::rename(draft.c_str(), place.c_str()) == 0;
  }

  std::map<fs::path, EtcEntry> entries_;
  bool is_too_large_ = false;
};

bool is_fresh(const fs::path& copy, const std::vector<SandboxMount>& mounts) {
  using Clock = std::chrono::steady_clock;
  static std::mutex mutex;
  static std::map<fs::path, std::pair<Clock::time_point, bool>> last_checks;
  const std::scoped_lock lock(mutex);
  auto& [until, is_usable] = last_checks[copy];
  if (const auto now = Clock::now(); now > until) {
    until = now + std::chrono::seconds(1);
    is_usable = EtcCopy(mounts).update(copy);
  }
  return is_usable;
}

}  // namespace

// A job on the host's network must see each change of resolv.conf while it runs.
void merge_mounts_in_etc(SandboxLayout& layout, const fs::path& copies) {
  const auto touches_etc = [](const SandboxMount& mount) {
    return (is_within(mount.target, "/etc") || mount.target == "/") &&
           mount.kind != SandboxMount::Kind::omitted;
  };
  if (layout.host_network ||
      std::ranges::any_of(omitted_paths(layout.mounts),
                          [](const auto& path) { return is_within(path, "/etc"); })) {
    return;
  }
  std::vector<SandboxMount> mounts;
  std::ranges::copy_if(layout.mounts, std::back_inserter(mounts), touches_etc);
  Digest name(Digest::Algorithm::sha256);
  for (const auto& mount : mounts) {
    const bool shows_itself =
        mount.kind == SandboxMount::Kind::read_only && mount.source == mount.target;
    if (is_within("/etc", mount.target) ||
        (!shows_itself && mount.kind != SandboxMount::Kind::link)) {
      return;
    }
    name.add(mount.target.native() + '\0');
  }
  if (const auto copy = copies / name.hex().substr(0, 16); is_fresh(copy, mounts)) {
    std::erase_if(layout.mounts, [](const auto& mount) { return is_within(mount.target, "/etc"); });
    layout.mounts.push_back({SandboxMount::Kind::read_only, "/etc", copy});
  }
}

}  // namespace troupe
