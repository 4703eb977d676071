#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "drivers/posix/fd.hpp"

namespace troupe {

// LogLines finds the lines of a log in both directions, and holds little of it in memory. It sees
// the log at the size that it had at first. A log that is not there reads as empty.
class LogLines {
 public:
  explicit LogLines(const std::filesystem::path& log);

  [[nodiscard]] std::int64_t size() const { return size_; }

  // Returns the position after the last line break before `at`, or else 0.
  std::int64_t line_start(std::int64_t at);

  // Returns the position after the first line break from `at` on, or else the size.
  std::int64_t line_end(std::int64_t at);

  // Returns fewer bytes if the keeper has cut the log back meanwhile.
  std::string bytes(std::int64_t from, std::int64_t to);

 private:
  std::string_view block(std::int64_t start);

  Fd file_;
  std::int64_t size_ = 0;
  std::int64_t block_start_ = -1;
  std::string block_;
};

}  // namespace troupe
