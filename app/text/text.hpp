#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::console {

// Makes the C library decode and measure as UTF-8, which all of Troupe's text is.
void use_utf8();

// A byte that is not UTF-8 becomes U+FFFD.
std::wstring widen(std::string_view bytes);
std::string narrow(std::wstring_view glyphs);

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> lines_of(std::string_view text);

// Returns the whole lines in the last `limit` bytes, or just those bytes if they hold none.
std::string_view tail_of(std::string_view text, std::size_t limit);

enum class Tone : std::uint8_t { plain, faint, strong, accent, good, warning, bad, special };

struct Cell {
  wchar_t glyph = L' ';
  Tone tone = Tone::plain;
  bool inverse = false;
};

// One styled line. Nothing else reaches the screen, and nothing that it holds can steer a terminal:
// its constructor drops colour codes and writes out every other control character.
class Text {
 public:
  Text() = default;
  template <std::convertible_to<std::string_view> Bytes>
  Text(const Bytes& bytes, Tone tone = Tone::plain) {
    append(bytes, tone);
  }

  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] std::string str() const;

  Text& operator+=(const Text& more);
  friend Text operator+(Text left, const Text& right) { return left += right; }

  // Returns the text cut to this width, with an ellipsis if anything is missing.
  [[nodiscard]] Text cut(int width) const;
  // Returns the text cut or padded to exactly this width.
  [[nodiscard]] Text fitted(int width) const;
  [[nodiscard]] Text inverted(Tone tone) const;

  enum class Break : std::uint8_t { between_words, anywhere };
  // Returns at least one row.
  [[nodiscard]] std::vector<Text> wrapped(int width, Break where = Break::between_words) const;

 private:
  void append(std::string_view bytes, Tone tone);
  void append_glyph(wchar_t glyph, Tone tone);
  void push(Cell cell);

  std::vector<Cell> cells_;
  int width_ = 0;
};

using Lines = std::vector<Text>;

Text spaces(int count);

}  // namespace troupe::console
