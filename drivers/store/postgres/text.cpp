#include "drivers/store/postgres/text.hpp"

#include <boost/locale/utf.hpp>

namespace troupe::sql {
namespace {

// U+10E000 to U+10EFFF begin with these bytes. The next two hold the escaped byte, six bits each.
constexpr std::string_view escape = "\xf4\x8e";
constexpr unsigned low_bits = 0x3f;
constexpr unsigned continuation = 0x80;

}  // namespace

std::string storable(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  std::string text;
  while (!bytes.empty()) {
    const auto* next = bytes.begin();
    const auto character = utf::utf_traits<char>::decode(next, bytes.end());
    if (character != 0 && utf::is_valid_codepoint(character) && !bytes.starts_with(escape)) {
      text.append(bytes.begin(), next);
      bytes = {next, bytes.end()};
    } else {
      const unsigned byte = static_cast<unsigned char>(bytes.front());
      text += escape;
      text += static_cast<char>(continuation | (byte >> 6U));
      text += static_cast<char>(continuation | (byte & low_bits));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

std::string restored(std::string_view text) {
  std::string bytes;
  for (auto at = text.find(escape); at != std::string_view::npos; at = text.find(escape)) {
    const auto bits = [&](std::size_t place) {
      return static_cast<unsigned char>(text.at(at + place)) & low_bits;
    };
    bytes.append(text.substr(0, at)) += static_cast<char>((bits(2) << 6U) | bits(3));
    text.remove_prefix(at + 4);
  }
  return bytes.append(text);
}

}  // namespace troupe::sql
