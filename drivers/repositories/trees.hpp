#pragma once

#include <functional>
#include <map>

#include "drivers/repositories/hosted_git.hpp"

// These types and functions read and edit git's trees.
namespace troupe::repositories {

struct Entry {
  std::string mode;  // The mode is empty if the entry does not exist.
  std::string id;

  [[nodiscard]] bool exists() const { return !mode.empty(); }
  [[nodiscard]] bool is_link() const { return mode == "120000"; }
  [[nodiscard]] bool is_submodule() const { return mode == "160000"; }
  [[nodiscard]] bool is_blob() const { return exists() && !is_submodule(); }
  friend bool operator==(const Entry&, const Entry&) = default;
};

// A Tree maps paths to entries, and has no folders. In a list of edits, an entry that does not
// exist is a deletion.
using Tree = std::map<std::string, Entry>;

Entry entry_at(const Tree& tree, const std::string& path);

Tree list_tree(Git& git, const std::string& tree_or_commit);

// Whether the entry can affect others: a link, a submodule, Markdown, or one of git's own files.
bool is_in_outline(std::string_view path, std::string_view mode);

// Lists only the entries that pass is_in_outline, which are few even in a large tree.
Tree list_outline(Git& git, const std::string& tree_or_commit);

// Returns the entries of those files at these paths that exist. Their modes are not looked up.
Tree find_files(Git& git, const std::string& tree_or_commit, const Paths& paths);

struct Edit {
  Entry before;
  Entry after;
};

using Edits = std::map<std::string, Edit>;

// Each side is a tree or a commit.
Edits edits_between(Git& git, const std::string& before, const std::string& after);

// Returns the id of the tree with these entries set.
std::string edited_tree(Git& git, const std::string& tree_or_commit, const Tree& entries);

// Merged is what git makes of a merge by itself.
struct Merged {
  std::string tree;
  Paths conflicts;
};

Merged merge_commits(Git& git, const std::string& ours, const std::string& theirs);

// Returns the merge's tree, with the side's version of each file that is in conflict.
std::string taking_side(Git& git, const Merged& merged, const std::string& side);

using Ids = std::set<std::string>;
using BlobReader = std::function<void(const std::string& id, std::string_view bytes)>;

// Skips the blobs that are larger than `max_size`.
void read_blobs(Git& git, const Ids& ids, std::size_t max_size, const BlobReader& read);

struct LinkTargets {
  Paths targets;     // These are the links' targets, and each link on the way.
  Paths passed;      // These are the folders on the way.
  Paths unresolved;  // These links lead out of the tree, to its top, into .git, or in a cycle.
};

// Follows the links that `is_wanted` picks, and the links inside their targets.
LinkTargets follow_links(Git& git, const Tree& tree,
                         const std::function<bool(const std::string&)>& is_wanted);

// The target of a protected link is protected too.
Paths protected_link_targets(Git& git, const Tree& tree);

}  // namespace troupe::repositories
