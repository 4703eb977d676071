#pragma once

#include <string>
#include <vector>

#include <tl/expected.hpp>

namespace troupe {

// One thing that is wrong with a user's file, and what to do about it.
struct Problem {
  std::string file;  // Empty for input that came from no file.
  int line = 0;      // Counted from 1; 0 where no line applies.
  std::string message;
};

using Problems = std::vector<Problem>;

template <class T>
using Loaded = tl::expected<T, Problems>;

// One "FILE:LINE: MESSAGE" a line, with no line break at the end.
std::string describe(const Problems& problems);

}  // namespace troupe
