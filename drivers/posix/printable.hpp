#pragma once

#include <string>
#include <string_view>

namespace troupe {

// Makes text safe for a terminal. Control characters other than tab and line feed are written out
// as \xNN.
std::string printable(std::string_view text);

// Works like `printable`, and also turns line feeds and tabs into spaces.
std::string printable_line(std::string_view text);

}  // namespace troupe
