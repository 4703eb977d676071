#include "helpers/keeper/capped_log.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fcntl.h>

namespace troupe {

Result<CappedLog> CappedLog::create(const std::filesystem::path& file, std::int64_t cap,
                                    Overflow overflow) {
  Fd fd(::open(file.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!fd) {
    return system_failure("create " + file.string());
  }
  return CappedLog(std::move(fd), cap, overflow);
}

void CappedLog::append(std::string_view bytes) {
  if (overflow_ == Overflow::drop_end) {
    // Whatever followed a gap would pass for what belongs there.
    if (size_ < cap_ && !damaged_) {
      put(bytes.substr(0, static_cast<std::size_t>(cap_ - size_)));
    }
    return;
  }
  while (!bytes.empty()) {
    if (size_ >= cap_) {
      drop_middle();
    }
    const auto part = bytes.substr(0, static_cast<std::size_t>(cap_ - size_));
    put(part);
    total_ += std::ssize(part);
    bytes.remove_prefix(part.size());
  }
}

void CappedLog::sync() { damaged_ = ::fdatasync(fd_.get()) != 0 || damaged_; }

// Keeps the first half and moves the last quarter up behind it, which frees a quarter.
void CappedLog::drop_middle() {
  const auto head = cap_ / 2;
  const auto tail = cap_ / 4;
  auto from = size_ - tail;
  size_ = head;
  put("\n[troupe: " + std::to_string(total_ - head - tail) + " bytes of output left out]\n");
  std::array<char, 16UL * 1024> block;
  while (from < cap_) {
    const auto wanted = std::min(block.size(), static_cast<std::size_t>(cap_ - from));
    const auto count = ::pread(fd_.get(), block.data(), wanted, from);
    if (count <= 0) {
      break;
    }
    put({block.data(), static_cast<std::size_t>(count)});
    from += count;
  }
  damaged_ = ::ftruncate(fd_.get(), size_) != 0 || damaged_;
}

void CappedLog::put(std::string_view bytes) {
  const auto written = ::pwrite(fd_.get(), bytes.data(), bytes.size(), size_);
  damaged_ = written != std::ssize(bytes) || damaged_;
  size_ += std::max<std::int64_t>(written, 0);
}

}  // namespace troupe
