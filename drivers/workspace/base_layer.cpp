#include "drivers/workspace/base_layer.hpp"

#include <ranges>

#include "drivers/workspace/by_products.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/job_git.hpp"
#include "drivers/workspace/place.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// No job sees these files, and nothing writes them again, so both layers can hold the same ones.
Result<Done> share_contents(const LayerFolder& base, const LayerFolder& kept) {
  const auto names = names_in(base.contents());
  if (!names) {
    return system_failure("read " + base.contents().string());
  }
  auto outcome = make_folders(kept.contents());
  for (auto name = names->begin(); outcome && name != names->end(); ++name) {
    const auto from = base.contents() / *name;
    outcome = from == base.lfs_objects() ? share_lfs_objects(from, kept.lfs_objects())
                                         : share_file(from, kept.contents() / *name);
  }
  return outcome.and_then([&](Done) { return sync_path(kept.contents()); });
}

// Returns the paths at which a sandbox may have mounts. The path to a mount must not lead through a
// link that a job made.
Paths fixed_paths(const Origin& origin) {
  auto fixed = origin.guarded;
  for (const auto& mount : origin.git_mounts) {
    if (const auto inner = path_from(origin.request.folder, mount.target)) {
      fixed.insert(*inner);
    }
  }
  return fixed;
}

class BaseReplayer {
 public:
  explicit BaseReplayer(Origin& origin) : origin_(origin) {}

  Result<Done> inherit(const LayerFolder& base, const Findings& findings) {
    sort_changes(findings.changes);
    return replay()
        .and_then([&](Done) { return remove_emptied_folders(); })
        .and_then([&](Done) {
          set_origin_back();
          return origin_.request.purpose == Purpose::work && !origin_.request.builds_setup
                     ? carry_by_products(base, findings, fixed_, origin_, view_)
                     : Done{};
        })
        .and_then([&](Done) { return view_.close(); });
  }

 private:
  // The changes are filtered again, since this run may protect more paths than the base did, and
  // the user may ignore more by now.
  void sort_changes(const ChangeSet& changes) {
    ChangeSet arriving;
    const auto& only = origin_.request.only;
    for (const auto& entry : changes) {
      const bool is_left_out = entry.second.withheld || (only && !only->contains(entry.first));
      (is_left_out ? base_changes_.carried : arriving).insert(entry);
    }
    const auto policy = policy_for(origin_.request, origin_.guarded, origin_.hidden);
    for (const auto& [path, change] :
         select_changes(std::move(arriving), {}, origin_.unseen, policy)) {
      const auto kind = change.after.kind;
      const bool in_the_way = (kind == Kind::file || kind == Kind::link) &&
                              (has_below(fixed_, path) || has_below(origin_.mounted, path));
      const bool shown = !change.withheld && !in_the_way && !covers(origin_.unseen, path) &&
                         !covers(origin_.mounted, path);
      (shown ? base_changes_.shown : base_changes_.carried).emplace(path, change);
    }
  }

  Result<Done> replay() {
    for (const auto& [path, change] : base_changes_.shown) {
      if (auto done = replay(path, change); !done) {
        return done;
      }
    }
    return Done{};
  }

  Result<Done> replay(const std::string& path, const Change& change) {
    if (change.after.kind == Kind::folder) {
      return view_.make_folder(path, change.after.mode);
    }
    if (removes_folder(path, change)) {
      return Done{};
    }
    // Files that the user has put below this path must not look deleted.
    erase_below(origin_.entries, path);
    if (change.after.kind == Kind::absent) {
      return view_.remove(path);
    }
    Side side{change.after, layer_.base().after(change)};
    side.version.uid = ::geteuid();
    side.version.gid = ::getegid();
    // The file keeps its time, so that what was built from it stays up to date.
    side.version.mtime = stat_entry(side.contents).mtime;
    return view_.vacate(path).and_then([&](const fs::path& place) -> Result<Done> {
      if (!Place(place).create(side)) {
        return system_failure("write " + place.string());
      }
      return Done{};
    });
  }

  [[nodiscard]] bool removes_folder(const std::string& path, const Change& change) const {
    return change.before.kind == Kind::folder && change.after.kind == Kind::absent &&
           view_.at(path).kind == Kind::folder;
  }

  // A folder that still has entries stays, as it will when the changes are applied.
  Result<Done> remove_emptied_folders() {
    Paths staying;
    for (const auto& [path, change] : std::views::reverse(base_changes_.shown)) {
      if (!removes_folder(path, change)) {
        continue;
      }
      if (!view_.names(path).empty()) {
        staying.insert(path);
      } else if (auto removed = view_.remove(path); !removed) {
        return removed;
      }
    }
    std::erase_if(base_changes_.shown,
                  [&](const auto& entry) { return staying.contains(entry.first); });
    return Done{};
  }

  void set_origin_back() {
    const auto some_folder = stat_entry(origin_.request.folder);
    for (const auto& [path, change] : base_changes_.shown) {
      if (change.before.kind == Kind::absent) {
        origin_.entries.erase(path);
      } else {
        origin_.entries[path] = {.version = change.before};
      }
      if (change.after.kind == Kind::absent) {
        continue;
      }
      // If the user has removed a parent folder, that is a conflict. The job must not recreate it.
      for (auto above = parent_of(path); !above.empty(); above = parent_of(above)) {
        if (!base_changes_.shown.contains(above) &&
            origin_.at(above).version.kind != Kind::folder) {
          origin_.entries[above] = {.version = some_folder};
        }
      }
    }
  }

  Origin& origin_;
  BaseLayerChanges& base_changes_ = origin_.legacy;
  LayerFolder layer_{origin_.request.layer};
  Paths fixed_ = fixed_paths(origin_);
  View view_{layer_.view()};
};

}  // namespace

Result<Done> inherit(const LayerFolder& base, const Findings& findings, Origin& origin) {
  const LayerFolder layer{origin.request.layer};
  origin.legacy = {.commit = findings.commit,
                   .other_branches = findings.other_branches,
                   .git = findings.git,
                   .remark = findings.remark};
  return share_contents(base, layer.base())
      .and_then([&](Done) { return BaseReplayer(origin).inherit(base, findings); })
      .and_then([&](Done) {
        return origin.request.purpose == Purpose::check ? Done{} : restore_commits(origin);
      });
}

}  // namespace troupe::layers
