#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/repositories/trees.hpp"

// The files of a checkout. No job writes to one that is used again, so git's index can be trusted.
namespace troupe::repositories {

// What tells whether two trees' files are checked out alike.
std::string attributes_of(const Tree& tree);

// Makes the order's folder with an empty .git, from a spare if one has the same attributes. If the
// spare has all the files of a commit, it sets `commit` to that.
Result<Done> take_spare(const CheckoutOrder& order, const std::string& attributes,
                        std::string& commit);

// Keeps the index as it is now, for whoever takes the work tree next.
Result<Done> remember_index(const fs::path& checkout);

// Makes git take the files at these paths for what its index has.
Result<Done> stamp_as_unchanged(const fs::path& checkout, const Note& note, const Paths& paths);

// Also removes the folders above that are then empty. It follows no link.
Result<Done> remove_with_folders(const fs::path& checkout, const std::string& path);

}  // namespace troupe::repositories
