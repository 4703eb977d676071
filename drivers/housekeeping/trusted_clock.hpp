#pragma once

#include <filesystem>
#include <mutex>

#include "drivers/housekeeping/clock_trust.hpp"

namespace troupe {

// A TrustedClock applies the rules of clock_trust.hpp to this machine. STATE/clock carries the last
// reading from one node to the next. Any thread may use it.
class TrustedClock {
 public:
  TrustedClock(const std::filesystem::path& state, std::string boot_id);

  ClockTrust read();

  // If saving fails, the next node starts from an earlier reading, which is as safe.
  void save();

 private:
  [[nodiscard]] ClockReading look() const;

  std::filesystem::path file_;
  std::string boot_id_;
  std::mutex mutex_;
  ClockTrust trust_;
};

// Explains why old things are not being pruned. The text is empty unless the clock has jumped.
std::string jump_warning(const ClockTrust& trust);

}  // namespace troupe
