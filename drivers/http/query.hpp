#pragma once

#include <map>
#include <string>
#include <string_view>

namespace troupe {

// A Query holds the decoded parameters of a URL.
using Query = std::map<std::string, std::string>;

// A parameter with a broken escape is kept as it was written.
Query parse_query(std::string_view text);

// Writes the parameters as a URL or a form has them, and leaves out those that are empty.
std::string query_text(const Query& query);

std::string with_query(const std::string& path, const Query& query);

}  // namespace troupe
