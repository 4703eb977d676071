#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/text/columns.hpp"

namespace troupe {

using Table = std::vector<std::vector<std::string>>;

// Aligns the columns. Each row becomes one printable line, whatever its cells hold.
std::string render(Table table);

// Aligns the rows below the columns' titles. With a width, the cells are cut and the lesser columns
// are dropped until the table fits, and so are the columns that have nothing in them.
std::string render(const std::vector<console::Column>& columns, Table rows,
                   std::optional<int> width);

// Returns the text as one printable line of at most that width.
std::string cut_line(const std::string& text, int width);

// Returns an indented line with the first few of the names, or nothing if there is none. It counts
// the `unlisted` names among those that it leaves out.
std::string list_line(const char* label, const std::vector<std::string>& paths,
                      std::size_t unlisted = 0);

}  // namespace troupe
