#include "drivers/http/url_encoding.hpp"

#include <cctype>
#include <charconv>
#include <cstdint>

#include <fmt/core.h>

namespace troupe::http {

std::string url_encoded(std::string_view text) {
  const bool only_dots = text.find_first_not_of('.') == std::string_view::npos;
  const std::string_view marks = only_dots ? "" : "-._~";
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || marks.find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

std::optional<std::string> url_decoded(std::string_view encoded) {
  std::string text;
  while (!encoded.empty()) {
    auto byte = static_cast<std::uint8_t>(encoded.front());
    const auto code = encoded.substr(1, byte == '%' ? 2 : 0);
    if (byte == '%' && (code.size() < 2 ||
                        std::from_chars(code.begin(), code.end(), byte, 16).ptr != code.end())) {
      return std::nullopt;
    }
    text += static_cast<char>(byte);
    encoded.remove_prefix(1 + code.size());
  }
  return text;
}

}  // namespace troupe::http
