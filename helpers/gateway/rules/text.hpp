#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "messages/text/strings.hpp"

namespace troupe::gateway {

using reading::parse_number;

inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return lower;
}

// Removes the prefix, and says whether the text had it.
inline bool strip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace troupe::gateway
