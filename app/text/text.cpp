#include "app/text/text.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <clocale>
#include <cwchar>

#include "drivers/posix/printable.hpp"

namespace troupe::console {
namespace {

constexpr wchar_t replacement = 0xfffd;
constexpr int tab_stop = 8;

int width_of(wchar_t glyph) { return glyph >= L' ' && glyph <= L'~' ? 1 : ::wcwidth(glyph); }

// Terminals disagree about the width of emoji that these characters join or restyle.
bool blurs_width(wchar_t glyph) { return glyph == 0x200d || glyph == 0xfe0f; }

// Returns 0 unless the text starts with a colour code.
std::size_t colour_code_length(std::wstring_view text) {
  if (!text.starts_with(L"\x1b[")) {
    return 0;
  }
  const auto end = text.find_first_not_of(L"0123456789;:", 2);
  return end != std::wstring_view::npos && text[end] == L'm' ? end + 1 : 0;
}

}  // namespace

void use_utf8() { static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8")); }

std::wstring widen(std::string_view bytes) {
  std::wstring glyphs;
  glyphs.reserve(bytes.size());
  while (!bytes.empty()) {
    wchar_t glyph = static_cast<unsigned char>(bytes.front());
    std::mbstate_t state{};
    const auto length = glyph < 0x80 ? 1 : std::mbrtowc(&glyph, bytes.data(), bytes.size(), &state);
    const bool valid = length <= 4;
    glyphs += valid ? glyph : replacement;
    bytes.remove_prefix(valid ? length : 1);
  }
  return glyphs;
}

std::string narrow(std::wstring_view glyphs) {
  std::string bytes;
  for (const wchar_t glyph : glyphs) {
    std::array<char, MB_LEN_MAX> encoded{};
    std::mbstate_t state{};
    if (const auto length = std::wcrtomb(encoded.data(), glyph, &state); length <= encoded.size()) {
      bytes.append(encoded.data(), length);
    }
  }
  return bytes;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// A carriage return ends a line too, so that a progress bar reads as its steps.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
  }
  return lines;
}

std::string_view tail_of(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) {
    return text;
  }
  const auto line_end = text.find('\n', text.size() - limit - 1);
  return text.substr(line_end < text.size() - 1 ? line_end + 1 : text.size() - limit);
}

void Text::append(std::string_view bytes, Tone tone) {
  const auto glyphs = widen(bytes);
  for (std::wstring_view rest = glyphs; !rest.empty();) {
    const auto skipped = colour_code_length(rest);
    if (skipped == 0) {
      append_glyph(rest.front(), tone);
    }
    rest.remove_prefix(std::max<std::size_t>(skipped, 1));
  }
}

void Text::append_glyph(wchar_t glyph, Tone tone) {
  const auto code = static_cast<unsigned>(glyph);
  if (glyph == L'\t') {
    *this += spaces(tab_stop - width_ % tab_stop);
  } else if (glyph == L'\n') {
    push({L'↵', Tone::faint});
  } else if (glyph == 0x2028 || glyph == 0x2029) {
    push({L' ', tone});
  } else if (glyph == 0 || width_of(glyph) < 0 || reorders_text(code)) {
    append(written_out(code), Tone::faint);
  } else if (!blurs_width(glyph) && (width_ > 0 || width_of(glyph) > 0)) {
    push({glyph, tone});
  }
}

void Text::push(Cell cell) {
  cells_.push_back(cell);
  width_ += width_of(cell.glyph);
}

std::string Text::str() const {
  std::wstring glyphs;
  for (const auto& cell : cells_) {
    glyphs += cell.glyph;
  }
  return narrow(glyphs);
}

Text& Text::operator+=(const Text& more) {
  cells_.insert(cells_.end(), more.cells_.begin(), more.cells_.end());
  width_ += more.width_;
  return *this;
}

Text Text::cut(int width) const {
  if (width_ <= width) {
    return *this;
  }
  Text start;
  for (auto cell : cells_) {
    if (start.width_ + width_of(cell.glyph) >= width) {
      cell.glyph = L'…';
      if (width > 0) {
        start.push(cell);
      }
      break;
    }
    start.push(cell);
  }
  return start;
}

Text Text::fitted(int width) const {
  const auto start = cut(width);
  return start + spaces(width - start.width_);
}

Text Text::inverted(Tone tone) const {
  auto copy = *this;
  for (auto& cell : copy.cells_) {
    cell = {cell.glyph, tone, true};
  }
  return copy;
}

Lines Text::wrapped(int width, Break where) const {
  Lines rows;
  auto start = cells_.begin();
  do {
    auto end = start;
    auto after_blank = start;
    for (int used = 0; end != cells_.end(); ++end) {
      used += width_of(end->glyph);
      if (used > width && end != start) {
        break;
      }
      after_blank = end->glyph == L' ' ? end + 1 : after_blank;
    }
    if (where == Break::between_words && end != cells_.end() && after_blank != start) {
      end = after_blank;
    }
    auto& row = rows.emplace_back();
    for (; start != end; ++start) {
      row.push(*start);
    }
  } while (start != cells_.end());
  return rows;
}

Text spaces(int count) { return std::string(static_cast<std::size_t>(std::max(count, 0)), ' '); }

}  // namespace troupe::console
