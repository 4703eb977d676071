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

// About 1 MiB of what a log has from that offset on. Nothing if it is not there yet.
LogPiece read_log(const std::filesystem::path& log, std::int64_t offset);

}  // namespace troupe
