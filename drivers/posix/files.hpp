#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "drivers/posix/fd.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Opens a file that a job may have made. It follows no link at the path's end, and never waits on a
// FIFO.
Fd open_regular_file(const std::filesystem::path& file);

// Reads the first `limit` bytes of a file that it opens with open_regular_file.
std::optional<std::string> read_regular_file(const std::filesystem::path& file, std::size_t limit);

Result<Done> write_file(const std::filesystem::path& file, std::string_view bytes);

// Creates a folder for its owner alone. The folder may exist already.
Result<Done> make_folder(const std::filesystem::path& folder);

Result<Fd> open_folder(const std::filesystem::path& folder);

using Names = std::set<std::string>;

// Returns nothing, with errno set, if the folder cannot be read.
std::optional<Names> names_in(const std::filesystem::path& folder);

// Works in the same way on an open folder, and fails with EFBIG if it has more than `limit` names.
std::optional<Names> names_in(const Fd& folder, std::size_t limit);

// Removes a folder of any depth, whatever its modes, and follows no links.
Result<Done> remove_tree(const std::filesystem::path& folder);

}  // namespace troupe
