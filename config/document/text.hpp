#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "config/document/report.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {

// Checks that the bytes are UTF-8 of a document's size. The text has no byte-order mark, and its
// lines end in LF.
std::optional<std::string> decode_text(std::string_view bytes, Report& report);

// The same for a regular file. Never waits for a FIFO or a device.
std::optional<std::string> load_text(const std::filesystem::path& file, Report& report);

// False only when nothing is there. What cannot be read is worth an error, not a silent skip.
bool is_present(const std::filesystem::path& path);

}  // namespace troupe::reading
