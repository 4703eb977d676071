#pragma once

#include <string>
#include <string_view>

namespace troupe::repositories {

// A message that a forge does not act on, and in which `git am` finds no patch. A space breaks up
// each reference and mention, since the words that close an issue depend on a forge's settings.
std::string defused(std::string_view message);

}  // namespace troupe::repositories
