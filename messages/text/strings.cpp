#include "messages/text/strings.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>

namespace troupe::reading {

std::size_t valid_utf8_bytes(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::size_t valid = 0;
  const auto* next = text.begin();
  while (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) {
    valid = static_cast<std::size_t>(next - text.begin());
  }
  return valid;
}

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, boost::locale::utf::utf_traits<char>::is_lead));
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string with_ordinary_blanks(std::string_view text) {
  return boost::replace_all_copy(std::string(text), no_break_space, " ");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
  }
  return lower;
}

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || is_digit(c) || punctuation.find(c) != std::string_view::npos;
  });
}

}  // namespace troupe::reading
