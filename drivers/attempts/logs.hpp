#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace troupe {

struct LogPiece {
  std::string bytes;
  std::int64_t next = 0;
  bool skipped = false;  // The log was full, and has been cut back to before the offset.
};

// Reads about 1 MiB of a log from that offset on. A log that is not there yet reads as empty.
LogPiece read_log(const std::filesystem::path& log, std::int64_t offset);

// Reads the last lines of a log that fit into `limit` bytes. A log that is not there reads as
// empty.
std::string read_log_end(const std::filesystem::path& log, std::size_t limit);

}  // namespace troupe
