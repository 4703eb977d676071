#pragma once

#include <cstddef>
#include <optional>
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

struct CaptureOptions {
  // Kills the program once `process_is_stopping`. Not for callers that store a failure as a result.
  bool yields_to_stop = false;
  // The program gets this descriptor too, and so holds its flock even if the caller dies.
  std::optional<int> lock;
};

// Runs a program to its end. One that is late, or that prints more than `max_output`, is killed
// with its process group, and that is a failure.
Result<Captured> capture(const Program& program, Duration patience, std::string_view input = {},
                         std::size_t max_output = 64UL << 20, const CaptureOptions& options = {});

}  // namespace troupe
