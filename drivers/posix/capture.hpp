#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "drivers/posix/child.hpp"
#include "messages/time.hpp"

namespace troupe {

struct Captured {
  int exit_code = 0;  // The code is 128 + N for signal N.
  std::string output;
  std::string errors;  // This is the start of standard error, without the last line break.
};

struct CaptureOptions {
  // If set, the program is killed once `should_stop()` is true. A caller that stores a failure as a
  // result must not set it.
  bool yields_to_stop = false;
  // The program gets this descriptor too, and so holds its flock even if the caller dies.
  std::optional<int> lock;
};

// Runs a program to its end on the calling thread, and kills what is left of its process group. It
// fails as `storage` if the program cannot start, as `unavailable` if it times out or was stopped,
// and as `conflict` if it prints more than `max_output`.
Result<Captured> capture(const Program& program, Duration timeout, std::string_view input = {},
                         std::size_t max_output = 64UL << 20, const CaptureOptions& options = {});

}  // namespace troupe
