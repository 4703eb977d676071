#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "messages/names.hpp"

// These functions make the pieces of error messages.
namespace troupe::reading {

using Names = std::vector<std::string_view>;

// Shortens a user's text, and makes it fit on one line.
std::string excerpt(std::string_view text);

// Returns an excerpt in quotation marks.
std::string quote(std::string_view text);

// Offers the valid name that `wrong` was most likely meant to be, or all of them if none is close.
std::string suggest(std::string_view wrong, const Names& valid);

// Returns "use A, B or C".
std::string offer(const Names& valid);

template <NamedEnum E>
Names names_of() {
  Names all;
  for (const auto& entry : names(E{})) {
    all.push_back(entry.name);
  }
  return all;
}

}  // namespace troupe::reading
