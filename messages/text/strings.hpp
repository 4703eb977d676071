#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Every layer uses these small functions on strings.
namespace troupe::reading {

std::size_t valid_utf8_bytes(std::string_view text);
std::size_t count_characters(std::string_view utf8);
int line_at(std::string_view text, std::size_t offset);

// Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string first_line(std::string_view text);

// Removes spaces, tabs and line breaks from both ends.
std::string_view trim(std::string_view text);

// This character comes with pasted text, and looks like a blank.
constexpr std::string_view no_break_space = "\u00a0";
std::string with_ordinary_blanks(std::string_view text);

// The functions below know only ASCII, whatever the locale.
std::string lower_case(std::string_view text);
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\n") == std::string_view::npos;
}

// Whether the text is not empty, and has only letters, digits and the given punctuation.
bool is_word(std::string_view text, std::string_view punctuation);

// Fails unless all of the text is the number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace troupe::reading
