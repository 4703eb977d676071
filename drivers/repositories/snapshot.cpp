// `git add` would look into repositories in the folder, so git is told each file by name.

#include "drivers/repositories/snapshot.hpp"

#include <ranges>

#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

// Absent if the way to it leads through a link.
Version look_inside(const fs::path& folder, const std::string& path) {
  const bool cut_off = at_or_above(parent_of(path), [&](const std::string& above) {
    return look_at(folder / above).kind != Kind::folder;
  });
  return cut_off ? Version{} : look_at(folder / path);
}

// git takes a file for changed as soon as it is checked out, if it was committed with other line
// ends than its attributes ask for.
void restore_untouched(Git& git, const Tree& base, Tree& tree) {
  Words suspects;
  std::string lines;
  for (const auto& [path, entry] : edits_between(base, tree)) {
    if (entry.is_blob() && !entry.is_link() && base.contains(path) &&
        path.find_first_of("\r\n") == std::string::npos) {
      suspects.push_back(path);
      lines += "./" + path + '\n';
    }
  }
  const auto ids =
      split(git.run({"hash-object", "--no-filters", "--stdin-paths"}, {.input = lines}), '\n');
  for (std::size_t at = 0; at < std::min(ids.size(), suspects.size()); ++at) {
    if (ids[at] == base.at(suspects[at]).id) {
      tree[suspects[at]].id = ids[at];
    }
  }
}

}  // namespace

Snapshot take_snapshot(Git& git, const fs::path& folder, const Tree& base, const Pinned& pinned) {
  Paths candidates;
  for (const auto& path :
       split(git.run({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}), '\0')) {
    candidates.insert(path.ends_with('/') ? parent_of(path) : path);
  }
  for (const auto& path : std::views::keys(pinned)) {
    candidates.insert(path);
  }
  Snapshot snapshot;
  Paths present;
  Paths gone;
  for (const auto& path : candidates) {
    const auto found = look_inside(folder, path);
    if (found.kind == Kind::folder && entry_at(base, path).is_submodule()) {
      if (!names_in(folder / path).value_or(Names{}).empty()) {
        snapshot.left_out.insert(path);
      }
    } else if (found.kind == Kind::file && std::cmp_greater(found.size, max_file_size)) {
      snapshot.left_out.insert(path);
    } else if (found.kind == Kind::file || found.kind == Kind::link) {
      present.insert(path);
    } else {
      gone.insert(path);
      if (found.kind == Kind::folder && look_at(folder / path / ".git").kind != Kind::absent) {
        snapshot.left_out.insert(path);
      }
    }
  }
  git.run({"update-index", "--force-remove", "-z", "--stdin"}, with_paths(gone));
  git.run({"update-index", "--add", "--replace", "-z", "--stdin"}, with_paths(present));
  snapshot.tree = list_tree(git, git.line({"write-tree"}));
  for (const auto& path : present) {
    if (!snapshot.tree.contains(path)) {
      snapshot.left_out.insert(path);
    }
  }
  restore_untouched(git, base, snapshot.tree);
  return snapshot;
}

}  // namespace troupe::repositories
