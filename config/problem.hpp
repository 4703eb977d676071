#pragma once

#include <string>
#include <vector>

#include <tl/expected.hpp>

namespace troupe {

// A Problem is one thing that is wrong with a user's file, and what to do about it.
struct Problem {
  std::string file;  // This is empty for input that came from no file.
  int line = 0;      // Lines count from 1, and 0 means that no line applies.
  std::string message;
};

using Problems = std::vector<Problem>;

template <class T>
using Loaded = tl::expected<T, Problems>;

// Formats each problem as a line "FILE:LINE: MESSAGE", with no line break at the end.
std::string describe(const Problems& problems);

}  // namespace troupe
