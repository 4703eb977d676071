#pragma once

#include <functional>
#include <map>

#include "drivers/repositories/git.hpp"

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

Tree edits_between(const Tree& before, const Tree& after);

// Makes the edits in the index, and returns the id of its tree.
std::string write_tree(Git& git, const Tree& edits);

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

}  // namespace troupe::repositories
