// git is shown trees that hold nothing but ignore files, so it never opens one that a job made.

#include "drivers/workspace/ignored_changes.hpp"

#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_rules = 4UL << 20;

// Asks git which of the paths are ignored. A folder's name ends with a slash in `paths`, and does
// not in the result. `rules` is the tree of ignore files, whose root stands for "/".
Result<Paths> ask(const Origin& origin, const Paths& paths, const fs::path& rules,
                  bool with_jobs_excludes, Deadline deadline) {
  std::map<const Repository*, Paths> questions;
  for (const auto& path : paths) {
    if (const auto* repository =
            origin.repository_of(path.ends_with('/') ? parent_of(path) : path)) {
      questions[repository].insert(PathMap(origin.request.folder, *repository).from_top(path));
    }
  }
  Paths ignored;
  for (const auto& [repository, asked] : questions) {
    auto git =
        git_in(origin.request, {rules / repository->top.relative_path(), repository->git_dir});
    git.set_deadline(deadline);
    git.then([&] { return make_folders(git.folder()); });
    if (with_jobs_excludes && !origin.in_place) {
      const Fd own = open_without_links(real_path(origin.job_git_dir(repository->common_dir)) /
                                        "info/exclude");
      git.then([&] {
        return write_file(rules / "exclude", without_setup_rules(read_up_to(own.get(), max_rules)));
      });
      git.set_config("core.excludesFile", rules / "exclude");
    }
    const PathMap map(origin.request.folder, *repository);
    for (const auto& path : ignored_among(git, asked)) {
      ignored.insert(*map.from_folder(path.ends_with('/') ? parent_of(path) : path));
    }
    if (!git.ok()) {
      return git.result(Paths{});
    }
  }
  return ignored;
}

Result<Done> write_final_rules(const Origin& origin, const ChangeSet& changes,
                               const fs::path& rules) {
  std::set<fs::path> missing;
  auto outcome =
      remove_tree(rules).and_then([&](Done) { return make_folders(rules); }).and_then([&](Done) {
        return copy_tree(LayerFolder{origin.request.layer}.rules("/"), rules, missing);
      });
  for (const auto& [path, change] : changes) {
    if (outcome && leaf_of(path) == ".gitignore") {
      const auto file = rules / (origin.request.folder / path).relative_path();
      const auto text =
          read_up_to(open_job_entry(origin, path, Kind::file).get(),
                     std::min(static_cast<std::size_t>(change.after.size), max_rules));
      if (stat_entry(file).kind != Kind::folder &&
          !at_or_above(parent_of(path),
                       [](const auto& part) { return leaf_of(part) == ".gitignore"; })) {
        outcome =
            make_folders(file.parent_path()).and_then([&](Done) { return write_file(file, text); });
      }
    }
  }
  return outcome;
}

// A folder that holds other changes is left out, since those changes decide whether it counts.
Paths untracked_among(const Origin& origin, const ChangeSet& changes) {
  Paths paths;
  for (const auto& [path, change] : changes) {
    const auto& was = origin.at(path);
    const bool is_leaf = change.before.kind != Kind::folder && !has_below(changes, path);
    if (!was.tracked && !change.added && !origin.legacy.shown.contains(path) &&
        !origin.hidden.contains(path) && (is_leaf || was.ignored || covers(origin.mounted, path))) {
      const auto kind = change.after.kind == Kind::absent ? change.before.kind : change.after.kind;
      paths.insert(kind == Kind::folder ? path + '/' : path);
    }
  }
  return paths;
}

}  // namespace

Result<Paths> ignored_changes(const Origin& origin, const ChangeSet& changes,
                              const fs::path& scratch, Deadline deadline) {
  const auto candidates = untracked_among(origin, changes);
  auto after = ignored_in_the_end(origin, changes, candidates, scratch, deadline);
  if (!after || origin.request.target == ChangeTarget::forge) {
    return after;
  }
  return ask(origin, candidates, LayerFolder{origin.request.layer}.rules("/"), false, deadline)
      .map([&](const Paths& before) {
        std::erase_if(*after, [&](const auto& path) { return !before.contains(path); });
        // What an earlier run built stays a by-product, even if the user's rules have changed
        // since.
        for (const auto& path : candidates) {
          const auto name = path.ends_with('/') ? parent_of(path) : path;
          if (origin.legacy.by_products.contains(name) && !before.contains(name)) {
            after->insert(name);
          }
        }
        return std::move(*after);
      });
}

Result<Paths> ignored_in_the_end(const Origin& origin, const ChangeSet& changes, const Paths& files,
                                 const fs::path& scratch, Deadline deadline) {
  if (files.empty() || origin.repositories.empty()) {
    return Paths{};
  }
  return write_final_rules(origin, changes, scratch).and_then([&](Done) {
    return ask(origin, files, scratch, true, deadline);
  });
}

}  // namespace troupe::layers
