#include "drivers/posix/printable.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe {

std::string printable(std::string_view text) {
  const auto byte = [&](std::size_t at) {
    return static_cast<unsigned char>(at < text.size() ? text[at] : '\0');
  };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto code = byte(at);
    if (code == '\r' && byte(at + 1) == '\n') {
      continue;
    }
    // These are the C1 controls.
    if (code == 0xc2 && byte(at + 1) >= 0x80 && byte(at + 1) <= 0x9f) {
      shown += fmt::format("\\x{:02x}", byte(++at));
    } else if ((code < ' ' && code != '\n' && code != '\t') || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string printable_line(std::string_view text) {
  auto line = printable(text);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return line;
}

}  // namespace troupe
