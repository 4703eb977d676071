#pragma once

#include <cstdint>
#include <string>

namespace troupe::console {

// A code is named for its meaning, since several keys may share one.
enum class Code : std::uint8_t {
  glyph,
  paste,
  enter,
  tab,
  back_tab,
  escape,
  up,
  down,
  left,
  right,
  word_left,
  word_right,
  home,
  end,
  page_up,
  page_down,
  erase_before,
  erase_after,
  erase_word,
  erase_to_start,
  erase_to_end,
  interrupt,
  end_of_input,
  clear,
  f1,
  f2,
  f3,
  f4,
  f5,
  f6,
};

struct Key {
  Code code = Code::glyph;
  std::wstring text;  // Only a glyph or a paste has text.

  [[nodiscard]] bool is(wchar_t glyph) const {
    return code == Code::glyph && text.front() == glyph;
  }
};

// The input line holds at most this many characters.
constexpr std::size_t max_input = 100'000;

}  // namespace troupe::console
