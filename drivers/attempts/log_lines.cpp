#include "drivers/attempts/log_lines.hpp"

#include <algorithm>

#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

constexpr std::int64_t log_block_bytes = 64L << 10;

std::int64_t log_block_of(std::int64_t at) { return at - at % log_block_bytes; }

}  // namespace

LogLines::LogLines(const std::filesystem::path& log) {
  std::error_code missing;  // A log that its driver names otherwise is reached through a link.
  file_ = open_regular_file(std::filesystem::canonical(log, missing));
  size_ = std::max<std::int64_t>(::lseek(file_.get(), 0, SEEK_END), 0);
}

std::int64_t LogLines::line_start(std::int64_t at) {
  while (at > 0) {
    const auto start = log_block_of(at - 1);
    const auto found = block(start).rfind('\n', static_cast<std::size_t>(at - 1 - start));
    if (found != std::string_view::npos) {
      return start + static_cast<std::int64_t>(found) + 1;
    }
    at = start;
  }
  return 0;
}

std::int64_t LogLines::line_end(std::int64_t at) {
  while (at < size_) {
    const auto start = log_block_of(at);
    const auto found = block(start).find('\n', static_cast<std::size_t>(at - start));
    if (found != std::string_view::npos) {
      return start + static_cast<std::int64_t>(found) + 1;
    }
    at = start + log_block_bytes;
  }
  return size_;
}

std::string LogLines::bytes(std::int64_t from, std::int64_t to) {
  std::string text;
  for (auto start = log_block_of(from); start < to; start += log_block_bytes) {
    const auto part = block(start).substr(0, static_cast<std::size_t>(to - start));
    text += part.substr(static_cast<std::size_t>(std::clamp(from - start, 0L, std::ssize(part))));
  }
  return text;
}

std::string_view LogLines::block(std::int64_t start) {
  if (start != block_start_) {
    ::lseek(file_.get(), start, SEEK_SET);
    block_ = read_up_to(file_.get(),
                        static_cast<std::size_t>(std::clamp(size_ - start, 0L, log_block_bytes)));
    block_start_ = start;
  }
  return block_;
}

}  // namespace troupe
