// A by-product is whatever the base's view holds that neither its origin nor its findings know.

#include "drivers/workspace/by_products.hpp"

#include <sys/stat.h>

#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

struct Carrier {
  fs::path base_view;
  const Origin& base_origin;
  const Findings& findings;
  const Paths& fixed;
  Origin& origin;
  View& view;

  // `whole` says that what the base's view lacks here was not shown to its job.
  Result<Done> carry_entries(const std::string& folder, Paths names, bool whole) {
    if (whole) {
      names.merge(view.names(folder));
    }
    Result<Done> going = Done{};
    for (auto name = names.begin(); going && name != names.end(); ++name) {
      going = carry(child_of(folder, *name), whole);
    }
    return going;
  }

  Result<Done> carry(const std::string& path, bool whole) {
    if (is_off_limits(path)) {
      return Done{};
    }
    const auto theirs = look_at(base_view / path);
    if (theirs.kind == Kind::folder) {
      return carry_folder(path, theirs, whole || is_opaque(base_view / path));
    }
    if (is_accounted_for(path)) {
      return Done{};
    }
    if (theirs.kind == Kind::file || theirs.kind == Kind::link) {
      return carry_file(path, theirs);
    }
    return covers(base_origin.unseen, path) ? clear(path) : Done{};
  }

  Result<Done> carry_folder(const std::string& path, const Version& theirs, bool whole) {
    const auto names = names_in(base_view / path);
    if (!names) {
      return Done{};
    }
    if (view.at(path).kind == Kind::folder) {
      return carry_entries(path, *names, whole);
    }
    if (is_accounted_for(path)) {
      return Done{};
    }
    return view.remove(path)
        .and_then([&](Done) { return carry_entries(path, *names, whole); })
        .and_then([&](Done) {
          // One that held only protected files would arrive empty.
          const bool wanted = names->empty() || view.at(path).kind == Kind::folder;
          return wanted ? view.make_folder(path, arriving_mode(theirs)) : Done{};
        });
  }

  Result<Done> carry_file(const std::string& path, const Version& theirs) {
    if (is_protected(path, fixed) || is_shown_already(path, theirs)) {
      return Done{};
    }
    if (view.at(path).kind == Kind::folder) {
      if (auto cleared = clear(path); !cleared || view.at(path).kind == Kind::folder) {
        return cleared;
      }
    }
    if (!covers(origin.unseen, path)) {
      origin.unseen.insert(path);  // Even if the user's rules have changed since.
    }
    return view.vacate(path).and_then([&](const fs::path& place) {
      std::set<fs::path> unreadable;
      return copy_tree(base_view / path, place, unreadable);
    });
  }

  // Spares what is off limits, and the folders above it.
  Result<Done> clear(const std::string& path) {
    if (is_off_limits(path) || is_accounted_for(path)) {
      return Done{};
    }
    for (const auto& name : view.names(path)) {
      if (auto cleared = clear(child_of(path, name)); !cleared) {
        return cleared;
      }
    }
    return view.names(path).empty() ? view.remove(path) : Done{};
  }

  [[nodiscard]] bool is_off_limits(const std::string& path) const {
    return is_git_name(leaf_of(path)) || path.size() > max_path || lies_in_protected(path, fixed);
  }

  // To write such a path would be to make a change in the job's name.
  [[nodiscard]] bool is_accounted_for(const std::string& path) const {
    return base_origin.entries.contains(path) || findings.changes.contains(path) ||
           origin.entries.contains(path);
  }

  // A base that is a copy also holds all the ignored files that its job never touched.
  [[nodiscard]] bool is_shown_already(const std::string& path, const Version& theirs) const {
    const auto ours = view.at(path);
    return ours.kind == theirs.kind && ours.mode == theirs.mode && ours.mtime == theirs.mtime &&
           same_contents(open_regular_file(view.source(path)), open_regular_file(base_view / path));
  }
};

}  // namespace

Result<Done> carry_by_products(const LayerFolder& base, const Findings& findings,
                               const Paths& fixed, Origin& origin, View& view) {
  return load<Origin>(base.origin()).and_then([&](const auto& base_origin) -> Result<Done> {
    if (!base_origin) {
      return Done{};
    }
    return Carrier{real_path(base.view()), *base_origin, findings, fixed, origin, view}
        .carry_entries("", names_in(base.view()).value_or(Paths{}), base_origin->copied);
  });
}

}  // namespace troupe::layers
