#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe {

// A log that never outgrows its cap. By default a full one keeps its start and its end, with a line
// between them that says how much is missing. The file reads in order at any time.
class CappedLog {
 public:
  static Result<CappedLog> create(const std::filesystem::path& file, std::int64_t cap,
                                  Overflow overflow = Overflow::drop_middle);

  void append(std::string_view bytes);
  void sync();

  // Says whether a write has failed, as on a full disk.
  [[nodiscard]] bool damaged() const { return damaged_; }

 private:
  CappedLog(Fd fd, std::int64_t cap, Overflow overflow)
      : fd_(std::move(fd)), cap_(cap), overflow_(overflow) {}

  void drop_middle();
  void put(std::string_view bytes);

  Fd fd_;
  std::int64_t cap_;
  Overflow overflow_;
  std::int64_t size_ = 0;
  std::int64_t total_ = 0;  // This counts all bytes appended so far, kept or not.
  bool damaged_ = false;
};

}  // namespace troupe
