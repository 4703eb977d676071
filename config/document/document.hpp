#pragma once

#include <filesystem>
#include <string_view>

#include "config/document/node.hpp"
#include "config/document/report.hpp"

// Each function takes decoded text, and returns no tree if it had to give up. A tree may still come
// with problems, such as a repeated key.
namespace troupe::reading {

NodePtr parse_yaml(std::string_view text, Report& report);
NodePtr parse_json(std::string_view text, Report& report);
bool is_json(std::string_view text);

// Parses the text of `file` as whichever of the two it is.
NodePtr parse_document(std::string_view text, const std::filesystem::path& file, Report& report);

NodePtr load_document(const std::filesystem::path& file, Report& report);

}  // namespace troupe::reading
