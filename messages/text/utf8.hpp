#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "messages/text/strings.hpp"

namespace troupe::reading {

// Returns the text with U+FFFD in place of each byte that is no part of a character.
inline std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto bytes = valid_utf8_bytes(text);
    valid += bytes > 0 ? text.substr(0, bytes) : "\ufffd";
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return valid;
}

}  // namespace troupe::reading
