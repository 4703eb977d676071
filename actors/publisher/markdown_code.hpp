#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Tables and bare links change where code begins and ends, and the forges differ in them.
enum class MarkdownDialect : std::uint8_t { common_mark, github };

struct MarkdownCode {
  std::string text;
  bool is_inline = false;

  friend bool operator==(const MarkdownCode&, const MarkdownCode&) = default;
};

// Returns the fenced, indented and inline code in order, or nothing if the text could make the
// parser take too much time or memory.
std::optional<std::vector<MarkdownCode>> code_in(std::string_view markdown,
                                                 MarkdownDialect dialect);

// Returns the numbers, from 1, of the lines that are a table's delimiter row or a row of its body.
std::set<int> table_lines_in(std::string_view markdown);

}  // namespace troupe
