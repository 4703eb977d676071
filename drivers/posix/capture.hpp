#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "drivers/posix/child.hpp"
#include "messages/time.hpp"

namespace troupe {

struct Captured {
  int exit_code = 0;  // 128 + N for signal N.
  std::string output;
  std::string errors;  // Its start, without the last line break.
};

// Runs a program to its end. One that is late, or that prints more than `max_output`, is killed
// with its process group, and that is a failure.
Result<Captured> capture(const Program& program, Duration patience, std::string_view input = {},
                         std::size_t max_output = 64UL << 20);

}  // namespace troupe
