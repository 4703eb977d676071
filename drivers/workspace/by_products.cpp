#include "drivers/workspace/by_products.hpp"

#include <ranges>

#include <sys/stat.h>
#include <sys/xattr.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

Result<Done> move(const fs::path& from, const fs::path& to) {
  return make_folders(to.parent_path())
      .and_then([&](Done) { return remove_entry(to); })
      .and_then([&](Done) {
        return ::rename(from.c_str(), to.c_str()) == 0 ? Result<Done>()
                                                       : system_failure("move " + from.string());
      });
}

struct ByProductCopier {
  fs::path source;
  const Findings& findings;
  const Paths& fixed;
  Origin& origin;
  View& view;

  // Writing a path that the user or the family owns would look like a change that the job made.
  [[nodiscard]] bool is_off_limits(const std::string& path, Kind kind) const {
    const auto found = origin.entries.find(path);
    const bool is_taken = (found != origin.entries.end() && !found->second.ignored) ||
                          origin.legacy.shown.contains(path) ||
                          (findings.changes.contains(path) && !covers(origin.mounted, path));
    const bool merges = kind == Kind::folder && view.at(path).kind == Kind::folder;
    return is_git_name(leaf_of(path)) || path.size() > max_path || covers(origin.unseen, path) ||
           origin.hidden.contains(path) || (is_taken && !merges) ||
           (kind == Kind::folder ? lies_in_protected(path, fixed) : is_protected(path, fixed));
  }

  // Removes an ignored path from the view, except what is off limits and the folders above that.
  Result<Done> clear(const std::string& path) {
    const auto found = origin.entries.find(path);
    if (found == origin.entries.end() || !found->second.ignored || origin.mounted.contains(path) ||
        is_off_limits(path, found->second.version.kind)) {
      return Done{};
    }
    Result<Done> outcome = Done{};
    for (const auto& name : view.names(path)) {
      outcome = outcome.and_then([&](Done) { return clear(child_of(path, name)); });
    }
    return outcome && view.names(path).empty() ? view.remove(path) : outcome;
  }

  Result<Done> carry_entries(const std::string& folder) {
    Result<Done> outcome = Done{};
    for (const auto& name : names_in(source / folder).value_or(Paths{})) {
      outcome = outcome.and_then([&](Done) { return carry(child_of(folder, name)); });
    }
    return outcome;
  }

  // The base may have had an overlay here, which marks a deletion with a device.
  Result<Done> carry(const std::string& path) {
    const auto theirs = stat_entry(source / path);
    if (origin.mounted.contains(path)) {
      return theirs.kind == Kind::folder ? carry_upper(path) : Done{};
    }
    if (is_off_limits(path, theirs.kind)) {
      return Done{};
    }
    if (theirs.kind != Kind::folder || is_opaque(source / path)) {
      if (auto cleared = clear(path); !cleared || theirs.kind == Kind::special) {
        return cleared;
      }
    }
    if (theirs.kind == Kind::folder) {
      return carry_folder(path, theirs);
    }
    if (view.at(path).kind == Kind::folder) {
      return Done{};
    }
    origin.legacy.by_products.insert(path);
    return view.vacate(path).and_then([&](const fs::path& place) {
      std::set<fs::path> unreadable;
      return copy_tree(source / path, place, unreadable);
    });
  }

  Result<Done> carry_folder(const std::string& path, const Version& theirs) {
    const bool is_new = view.at(path).kind != Kind::folder;
    const bool is_empty = names_in(source / path).value_or(Paths{}).empty();
    return carry_entries(path).and_then([&](Done) -> Result<Done> {
      // A folder that held only protected files is left out, since it would be empty.
      if (!is_new || (!is_empty && view.at(path).kind != Kind::folder)) {
        return Done{};
      }
      origin.legacy.by_products.insert(path);
      return view.make_folder(path, applied_mode(theirs));
    });
  }

  // Copies one overlay's upper layer into another's, including whiteouts and opaque marks.
  Result<Done> carry_upper(const std::string& folder) {
    Result<Done> outcome = Done{};
    for (const auto& name : names_in(source / folder).value_or(Paths{})) {
      const auto path = child_of(folder, name);
      const auto theirs = stat_entry(source / path);
      const auto place = origin.job_file(path);
      std::set<fs::path> unreadable;
      if (!outcome || is_git_name(name) || is_protected(path, fixed) || path.size() > max_path) {
        continue;
      }
      if (theirs.kind == Kind::special) {
        outcome = ::mknod(place.c_str(), S_IFCHR, 0) == 0
                      ? Result<Done>()
                      : system_failure("create " + place.string());
      } else if (theirs.kind != Kind::folder) {
        outcome = copy_tree(source / path, place, unreadable);
      } else {
        outcome = make_folder(place).and_then([&](Done) { return carry_upper(path); });
        if (is_opaque(source / path)) {
          ::lsetxattr(place.c_str(), "user.overlay.opaque", "y", 1, 0);
        }
        ::chmod(place.c_str(), applied_mode(theirs));
      }
    }
    return outcome;
  }
};

}  // namespace

Result<Done> set_by_products_aside(const Origin& origin, const ChangeSet& dropped,
                                   const ChangeSet& selected) {
  const LayerFolder layer{origin.request.layer};
  Result<Done> outcome = Done{};
  std::string removed;
  Paths moved = origin.mounted;
  for (const auto& [path, change] : dropped) {
    if (!outcome || covers(moved, path)) {
      continue;
    }
    if (change.before.kind != Kind::absent && change.before.kind != change.after.kind) {
      removed += path + '\0';
    }
    if (change.after.kind != Kind::absent && !has_below(selected, path)) {
      outcome = move(layer.view() / path, layer.by_products() / path);
      moved.insert(path);
    }
  }
  return outcome.and_then([&](Done) { return write_file(layer.removed_by_products(), removed); });
}

Result<Done> carry_by_products(const LayerFolder& base, const Findings& findings,
                               const Paths& fixed, Origin& origin, View& view) {
  ByProductCopier copier{real_path(base.by_products()), findings, fixed, origin, view};
  Result<Done> outcome = Done{};
  for (const auto& path :
       split(read_regular_file(base.removed_by_products(), SIZE_MAX).value_or(""), '\0')) {
    outcome = outcome.and_then([&](Done) { return copier.clear(path); });
  }
  for (const auto& tree : {base.by_products(), base.upper("")}) {
    copier.source = real_path(tree);
    outcome = outcome.and_then([&](Done) { return copier.carry_entries(""); });
  }
  return outcome;
}

}  // namespace troupe::layers
