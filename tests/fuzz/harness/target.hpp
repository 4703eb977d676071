#pragma once

#include <source_location>
#include <string_view>
#include <vector>

namespace troupe::fuzz {

// Each target defines this. A crash, an exception and a broken `require` are all findings.
void exercise(std::string_view input);

// Aborts unless the promise holds.
void require(bool holds, std::string_view promise,
             std::source_location where = std::source_location::current());

// Removes and returns what comes before the separator, or all if there is none.
std::string_view take_until(char separator, std::string_view& input);

// Cuts the input as a network might deliver it, in pieces of one to seven bytes.
std::vector<std::string_view> in_pieces(std::string_view input);

bool is_utf8(std::string_view text);

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace troupe::fuzz
