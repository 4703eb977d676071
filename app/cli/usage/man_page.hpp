#pragma once

#include <string>

#include "app/cli/outline.hpp"

namespace troupe::usage {

// Returns troupe(1) in roff. Its prose is in troupe.1.in.
std::string man_page(const Outline& program);

}  // namespace troupe::usage
