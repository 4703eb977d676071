#include "drivers/posix/printable.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe {

std::string written_out(unsigned code) {
  return code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

std::string printable(std::string_view text) {
  const auto byte = [&](std::size_t at) {
    return static_cast<unsigned char>(at < text.size() ? text[at] : '\0');
  };
  // In UTF-8, each character from U+2000 to U+2FFF is 0xe2 and two continuation bytes.
  const auto symbol = [&](std::size_t at) {
    const unsigned second = byte(at + 1) ^ 0x80U;
    const unsigned third = byte(at + 2) ^ 0x80U;
    return byte(at) == 0xe2 && (second | third) < 0x40U ? 0x2000U | second << 6U | third : 0U;
  };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto code = byte(at);
    if (code == '\r' && byte(at + 1) == '\n') {
      continue;
    }
    // These are the C1 controls.
    if (code == 0xc2 && byte(at + 1) >= 0x80 && byte(at + 1) <= 0x9f) {
      shown += written_out(byte(++at));
    } else if (reorders_text(symbol(at))) {
      shown += written_out(symbol(at));
      at += 2;
    } else if ((code < ' ' && code != '\n' && code != '\t') || code == 0x7f) {
      shown += written_out(code);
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
