// A pinned path that the commit has is marked skip-worktree and stamped as unchanged, so that git
// neither shows it nor refuses to merge over it. One that the commit lacks is ignored. A job can
// undo both, so they only keep git from misleading it. The proposal is what enforces a pin.

#include "drivers/repositories/steering.hpp"

#include <algorithm>
#include <ranges>

#include "drivers/posix/files.hpp"
#include "drivers/repositories/work_tree.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/imports.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

constexpr std::size_t max_rules = 16UL << 20;

struct Plan {
  Paths from_default;
  Pinned pinned;
};

// Finds what the steering files link to or import, recursively.
LinkTargets steering_reach(Git& git, const std::string& commit, Tree trusted) {
  Paths imported;
  for (Paths read;;) {
    auto reach = follow_links(git, trusted, [&](const std::string& link) {
      return steers_agents(link) || imported.contains(link) || has_below(imported, link);
    });
    trusted.merge(find_files(git, commit, reach.targets));  // A link may lead out of the outline.
    for (const auto& path : imported) {
      reach.targets.insert(path);
      for (auto folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
        reach.passed.insert(folder);
      }
    }
    std::map<std::string, Paths> due;  // The key is the blob's id.
    Ids ids;
    for (const auto& [path, entry] : trusted) {
      const bool may_import =
          reach.targets.contains(path) ||
          (is_markdown(path) && (steers_agents(path) || covers(reach.targets, path)));
      if (may_import && entry.is_blob() && !entry.is_link() && read.insert(path).second) {
        due[entry.id].insert(path);
        ids.insert(entry.id);
      }
    }
    const auto known = imported.size();
    read_blobs(git, ids, max_importing_bytes, [&](const std::string& id, std::string_view text) {
      for (const auto& path : due.at(id)) {
        imported.merge(imports_in(path, text));
      }
    });
    if (imported.size() == known) {
      return reach;
    }
  }
}

// Only the `suspects` are examined, since most of a large tree is the same on both sides.
Plan plan_for(const Tree& ours, const Tree& trusted, const LinkTargets& reach,
              const Paths& suspects) {
  const auto steers = [&](const std::string& path) {
    return steers_agents(path) || covers(reach.targets, path) ||
           (reach.passed.contains(path) && entry_at(trusted, path).is_submodule());
  };
  Plan plan;
  for (const auto& path : suspects) {
    if (trusted.contains(path) && steers(path) && !reach.unresolved.contains(path)) {
      plan.from_default.insert(path);
      if (entry_at(ours, path) != trusted.at(path)) {
        plan.pinned[path] = trusted.at(path).id;
      }
    }
  }
  for (const auto& path : suspects) {
    const auto entry = entry_at(ours, path);
    const bool in_the_way =
        covers(plan.from_default, path) || has_below(plan.from_default, path) ||
        ((entry.is_link() || entry.is_submodule()) && reach.passed.contains(path));
    if (entry.exists() && (steers(path) || in_the_way) && !plan.from_default.contains(path)) {
      plan.pinned[path] = "";
    }
  }
  return plan;
}

// git gets an empty work tree here, so that only the default branch's attributes count.
void write_from_default(Git& git, const fs::path& folder, const CheckoutRecord& record,
                        const Paths& paths) {
  const auto empty = folder / ".git/troupe-empty";
  const Words env{"GIT_INDEX_FILE=" + (empty / "index").string()};
  git.then([&] { return make_folder(empty); });
  enter(git, {folder / ".git", empty});
  git.run({"read-tree", record.default_commit}, {.env = env});
  git.run({"checkout-index", "--force", "--prefix=" + folder.string() + '/', "-z", "--stdin"},
          {.input = with_paths(paths).input, .env = env});
  enter(git, {folder / ".git", folder});
  git.then([&] { return remove_tree(empty); });
}

// A `!` rule in a .gitignore overrides info/exclude. The last rule in a file's own folder overrides
// all others.
void overrule_ignore_files(Git& git, const fs::path& folder, Pinned& pinned) {
  std::map<std::string, std::string> additions;
  for (const auto& path :
       split(git.run({"ls-files", "-z", "--others", "--exclude-standard"}), '\0')) {
    additions[child_of(parent_of(path), ".gitignore")] += ignore_rule_for(leaf_of(path));
  }
  for (const auto& addition : additions) {
    const auto file = folder / addition.first;
    const auto rules =
        read_regular_file(file, max_rules).value_or("") + "\n/.gitignore\n" + addition.second;
    if (stat_entry(file).kind != Kind::folder) {
      git.then([&] {
        ::unlink(file.c_str());  // The file may be a link.
        return write_file(file, rules);
      });
      pinned[addition.first] = git.line({"hash-object", "--", addition.first});
    }
  }
}

}  // namespace

TreePair list_both_trees(Git& git, const CheckoutRecord& record) {
  const auto edits = edits_between(git, record.default_commit, record.commit);
  const bool attributes_differ = std::ranges::any_of(
      edits, [](const auto& edit) { return edit.first.ends_with(".gitattributes"); });
  const auto trusted = attributes_differ ? list_tree(git, record.default_commit)
                                         : list_outline(git, record.default_commit);
  TreePair trees{trusted, trusted};
  for (const auto& [path, edit] : edits) {
    trees.ours[path] = edit.after;
    trees.trusted[path] = edit.before;
  }
  for (auto* tree : {&trees.ours, &trees.trusted}) {
    std::erase_if(*tree, [](const auto& file) { return !file.second.exists(); });
  }
  return trees;
}

// Where the commit's attributes differ, even files with the same blob may have been checked out
// differently.
void pin_steering_files(Git& git, const fs::path& folder, const TreePair& trees,
                        CheckoutRecord& record) {
  const auto& [ours, trusted] = trees;
  const auto reach = steering_reach(git, record.default_commit, trusted);
  const bool attributes_differ = attributes_of(ours) != attributes_of(trusted);
  auto suspects = reach.unresolved;
  for (const auto* tree : {&ours, &trusted}) {
    for (const auto& path : std::views::keys(*tree)) {
      if (attributes_differ || entry_at(ours, path) != entry_at(trusted, path)) {
        suspects.insert(path);
      }
    }
  }
  auto plan = plan_for(ours, trusted, reach, suspects);
  std::string rules;
  for (const auto& [path, id] : plan.pinned) {
    git.then([&] { return remove_with_folders(folder, path); });
    rules += ours.contains(path) ? "" : ignore_rule_for(path);
  }
  if (!plan.from_default.empty()) {
    write_from_default(git, folder, record, plan.from_default);
  }
  git.then([&] { return write_file(folder / ".git/info/exclude", rules); });
  if (!rules.empty()) {
    overrule_ignore_files(git, folder, plan.pinned);
  }
  auto in_commit = ours;
  // This finds the ignore files, which the outline lacks.
  in_commit.merge(find_files(git, record.commit, pinned_paths(plan.pinned)));
  Paths skipped;
  for (const auto& [path, id] : plan.pinned) {
    if (in_commit.contains(path)) {
      skipped.insert(path);
    }
  }
  if (!skipped.empty()) {
    git.run({"update-index", "--skip-worktree", "-z", "--stdin"}, with_paths(skipped));
  }
  record.rewritten = plan.from_default;
  skipped.merge(plan.from_default);
  git.then([&] { return stamp_as_unchanged(folder, record, skipped); });
  record.pinned = std::move(plan.pinned);
}

}  // namespace troupe::repositories
