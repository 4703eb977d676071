#include "messages/command.hpp"

#include <algorithm>
#include <array>

namespace troupe {
namespace {

// These are Unicode's white space beyond the control characters, and the byte-order mark.
constexpr auto blanks = std::to_array<std::string_view>(
    {" ",      "\u0085", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002",
     "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
     "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000", "\ufeff"});

// A command is passed in one environment variable, which Linux limits to 128 KiB.
constexpr std::size_t max_bytes = 64UL * 1024;

bool is_control(unsigned char byte) { return byte < 0x20 || byte == 0x7f; }

bool is_padded(std::string_view text) {
  return std::ranges::any_of(
      blanks, [&](auto blank) { return text.starts_with(blank) || text.ends_with(blank); });
}

}  // namespace

tl::expected<Command, std::string> Command::parse(std::string_view text) {
  if (text.empty()) {
    return tl::make_unexpected("is empty; write the name of a slash command, then its arguments");
  }
  if (text.size() > max_bytes) {
    return tl::make_unexpected("is longer than 64 KiB");
  }
  if (std::ranges::any_of(text, is_control)) {
    return tl::make_unexpected("holds a control character, such as a line break or a tab");
  }
  if (is_padded(text)) {
    return tl::make_unexpected("starts or ends with whitespace");
  }
  if (text.starts_with('/')) {
    return tl::make_unexpected("starts with \"/\"; leave it out, since Troupe adds the slash");
  }
  return Command(std::string(text));
}

}  // namespace troupe
