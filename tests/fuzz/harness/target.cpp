#include "tests/fuzz/harness/target.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "messages/text/strings.hpp"

namespace troupe::fuzz {

void require(bool holds, std::string_view promise, std::source_location where) {
  if (!holds) {
    std::cerr << where.file_name() << ':' << where.line() << ": broken: " << promise << '\n';
    std::abort();
  }
}

std::string_view take_until(char separator, std::string_view& input) {
  const auto part = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

std::vector<std::string_view> in_pieces(std::string_view input) {
  std::vector<std::string_view> pieces;
  while (!input.empty()) {
    pieces.push_back(input.substr(0, 1 + (input.size() + pieces.size()) % 7));
    input.remove_prefix(pieces.back().size());
  }
  return pieces;
}

bool is_utf8(std::string_view text) { return reading::valid_utf8_bytes(text) == text.size(); }

}  // namespace troupe::fuzz
