#pragma once

#include <functional>
#include <map>

#include "drivers/repositories/hosted_git.hpp"

// What commits hold, as git has it.
namespace troupe::repositories {

struct Entry {
  std::string mode;  // Empty if there is none.
  std::string id;

  [[nodiscard]] bool exists() const { return !mode.empty(); }
  [[nodiscard]] bool is_link() const { return mode == "120000"; }
  [[nodiscard]] bool is_submodule() const { return mode == "160000"; }
  [[nodiscard]] bool is_blob() const { return exists() && !is_submodule(); }
  friend bool operator==(const Entry&, const Entry&) = default;
};

// By path, without folders. In a list of edits, an entry that does not exist is a deletion.
using Tree = std::map<std::string, Entry>;

Entry entry_at(const Tree& tree, const std::string& path);

Tree list_tree(Git& git, const std::string& tree_or_commit);

// Whether the entry can bear on others: a link, a submodule, Markdown, or one of git's own files.
bool is_in_outline(std::string_view path, std::string_view mode);

// Only those entries, which in a large tree are few.
Tree list_outline(Git& git, const std::string& tree_or_commit);

// The entries of the files at these paths, as far as there are any. Their modes are not looked up.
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

// What git would make of a merge by itself.
struct Merged {
  std::string tree;
  Paths conflicts;
};

Merged merge_commits(Git& git, const std::string& ours, const std::string& theirs);

// The merge's tree, with the side's version of each file that is in conflict.
std::string taking_side(Git& git, const Merged& merged, const std::string& side);

using Ids = std::set<std::string>;
using BlobReader = std::function<void(const std::string& id, std::string_view bytes)>;

// Passes over those that are larger than `max_size`.
void read_blobs(Git& git, const Ids& ids, std::size_t max_size, const BlobReader& read);

struct Reach {
  Paths targets;  // Where the links end, and each link on the way.
  Paths passed;   // The folders on the way.
  Paths astray;   // Links that lead out of the tree, to its top, into .git, or in a circle.
};

// Follows the links that `is_wanted` picks, and those in what they lead to.
Reach follow_links(Git& git, const Tree& tree,
                   const std::function<bool(const std::string&)>& is_wanted);

// What a protected link leads to is protected too.
Paths protected_link_targets(Git& git, const Tree& tree);

}  // namespace troupe::repositories
