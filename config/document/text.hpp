#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "config/document/report.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {

// Checks that the bytes are UTF-8 and within a document's size limit. The returned text has no
// byte-order mark, and its lines end in LF.
std::optional<std::string> decode_text(std::string_view bytes, Report& report);

// Reads and decodes a regular file. It never waits for a FIFO or a device.
std::optional<std::string> load_text(const std::filesystem::path& file, Report& report);

// Returns false only when nothing is there, so that an unreadable file causes an error and is not
// skipped.
bool is_present(const std::filesystem::path& path);

}  // namespace troupe::reading
