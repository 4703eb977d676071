#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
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

// Follows no links, and copes with the read-only folders that build tools leave.
Result<Done> remove_tree(const std::filesystem::path& folder);

}  // namespace troupe
