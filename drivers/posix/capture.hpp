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
  // Kills the program once `should_stop()`. Not for callers that store a failure as a result.
  bool yields_to_stop = false;
  // The program gets this descriptor too, and so holds its flock even if the caller dies.
  std::optional<int> lock;
};

// Runs a program to its end on the calling thread, and kills what is left of its process group. It
// fails as `storage` if the program cannot start, as `unavailable` if it is late or was stopped,
// and as `conflict` if it prints more than `max_output`.
Result<Captured> capture(const Program& program, Duration timeout, std::string_view input = {},
                         std::size_t max_output = 64UL << 20, const CaptureOptions& options = {});

}  // namespace troupe
