// A pinned path that the commit has is marked skip-worktree, and one that it lacks is ignored. A
// job can undo both, so they only keep git from misleading it. The proposal is what enforces a pin.

#include "drivers/repositories/steering.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/repositories/trees.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/imports.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

constexpr std::size_t max_rules = 16UL << 20;

struct Plan {
  Paths from_default;
  Paths from_commit;
  Pinned pinned;
};

// What the steering files link to or import, and so on from there.
Reach steering_reach(Git& git, const Tree& trusted) {
  Paths imported;
  for (Tree unread = trusted;;) {
    auto reach = follow_links(git, trusted, [&](const std::string& link) {
      return steers_agents(link) || imported.contains(link) || has_below(imported, link);
    });
    for (const auto& path : imported) {
      reach.targets.insert(path);
      for (auto folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
        reach.passed.insert(folder);
      }
    }
    std::map<std::string, Paths> due;  // By their blob.
    Ids ids;
    std::erase_if(unread, [&](const auto& file) {
      const auto& [path, entry] = file;
      const bool may_import =
          reach.targets.contains(path) ||
          (is_markdown(path) && (steers_agents(path) || covers(reach.targets, path)));
      if (may_import && entry.is_blob() && !entry.is_link()) {
        due[entry.id].insert(path);
        ids.insert(entry.id);
      }
      return may_import;
    });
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

Plan plan_for(const Tree& ours, const Tree& trusted, const Reach& reach) {
  const auto steers = [&](const std::string& path) {
    return steers_agents(path) || covers(reach.targets, path);
  };
  Plan plan;
  for (const auto& [path, entry] : trusted) {
    if (steers(path) && !reach.astray.contains(path)) {
      plan.from_default.insert(path);
      if (entry_at(ours, path) != entry) {
        plan.pinned[path] = entry.id;
      }
    }
  }
  for (const auto& [path, entry] : ours) {
    const bool in_the_way = covers(plan.from_default, path) || has_below(plan.from_default, path) ||
                            (entry.is_link() && reach.passed.contains(path));
    if (!steers(path) && !in_the_way) {
      plan.from_commit.insert(path);
    } else if (!plan.from_default.contains(path)) {
      plan.pinned[path] = "";
    }
  }
  return plan;
}

// A `!` rule in a .gitignore outweighs info/exclude. The last rule in a file's own folder outweighs
// all.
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
    if (look_at(file).kind != Kind::folder) {
      git.then([&] {
        ::unlink(file.c_str());  // It may be a link.
        return write_file(file, rules);
      });
      pinned[addition.first] = git.line({"hash-object", "--", addition.first});
    }
  }
}

}  // namespace

Pinned fill_work_tree(Git& git, const fs::path& folder, const std::string& commit,
                      const std::string& default_commit) {
  const auto ours = list_tree(git, commit);
  const auto trusted = list_tree(git, default_commit);
  auto plan = plan_for(ours, trusted, steering_reach(git, trusted));

  // These first, while no .gitattributes of the commit's is there to change their bytes.
  git.run({"read-tree", default_commit});
  git.run({"checkout-index", "-z", "--stdin"}, with_paths(plan.from_default));
  git.run({"read-tree", commit});
  git.run({"checkout-index", "--index", "-z", "--stdin"}, with_paths(plan.from_commit));

  std::string rules;
  for (const auto& [path, id] : plan.pinned) {
    rules += ours.contains(path) ? "" : ignore_rule_for(path);
  }
  git.then([&] { return write_file(folder / ".git/info/exclude", rules); });
  if (!rules.empty()) {
    overrule_ignore_files(git, folder, plan.pinned);
  }
  Paths skipped;
  for (const auto& [path, id] : plan.pinned) {
    if (ours.contains(path)) {
      skipped.insert(path);
    }
  }
  git.run({"update-index", "--skip-worktree", "-z", "--stdin"}, with_paths(skipped));
  git.run({"update-index", "-q", "--refresh"});
  return plan.pinned;
}

}  // namespace troupe::repositories
