#pragma once

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/repositories/trees.hpp"

// These functions manage a checkout's files. No job writes to a work tree that is used again, so
// git's index can be trusted.
namespace troupe::repositories {

// Lists a tree's .gitattributes files. Trees with equal lists are checked out alike.
std::string attributes_of(const Tree& tree);

// Makes the request's folder with an empty .git, from a spare if one has the same attributes. If
// the spare has all the files of a commit, it sets `commit` to that.
Result<Done> take_spare(const CheckoutRequest& order, const std::string& attributes,
                        std::string& commit);

// Keeps the index as it is now, for whoever takes the work tree next.
Result<Done> remember_index(const fs::path& checkout);

// Makes git believe that the files at these paths equal their entries in its index.
Result<Done> stamp_as_unchanged(const fs::path& checkout, const CheckoutRecord& record,
                                const Paths& paths);

// Removes a path, and the folders above it that are then empty. It follows no link.
Result<Done> remove_with_folders(const fs::path& checkout, const std::string& path);

}  // namespace troupe::repositories
