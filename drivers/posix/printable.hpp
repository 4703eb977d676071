#pragma once

#include <string>
#include <string_view>

namespace troupe {

// Whether the character makes a terminal or a browser show the text around it in another order.
constexpr bool reorders_text(unsigned code) {
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

// Returns the visible form of a character, which is \xNN or \uNNNN.
std::string written_out(unsigned code);

// Makes text safe for a terminal. Control characters other than tab and line feed are written out,
// and so are those that reorder text.
std::string printable(std::string_view text);

// Works like `printable`, and also turns line feeds and tabs into spaces.
std::string printable_line(std::string_view text);

}  // namespace troupe
