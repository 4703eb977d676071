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

// Opens a file that a job may have made: never through a link, and never waiting on a FIFO.
Fd open_regular_file(const std::filesystem::path& file);

// The first `limit` bytes of such a file.
std::optional<std::string> read_regular_file(const std::filesystem::path& file, std::size_t limit);

Result<Done> write_file(const std::filesystem::path& file, std::string_view bytes);

// For its owner alone. It may exist already.
Result<Done> make_folder(const std::filesystem::path& folder);

Result<Fd> open_folder(const std::filesystem::path& folder);

using Names = std::set<std::string>;

// None, with errno set, if the folder cannot be read.
std::optional<Names> names_in(const std::filesystem::path& folder);

// Removes a folder of any depth, whatever its modes, and follows no links.
Result<Done> remove_tree(const std::filesystem::path& folder);

}  // namespace troupe
