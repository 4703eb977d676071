#pragma once

#include <chrono>
#include <map>

#include "app/cli/records.hpp"

namespace troupe::cli {

// Tells the steps of a run and its family on standard error, as they happen.
class LiveSteps {
 public:
  explicit LiveSteps(Records& records) : records_(records) {}

  // Tells the run's new steps. An attempt that had ended before the first poll is left out.
  void tell_new(const RunRecord& run, bool is_first_poll);

 private:
  struct Position {
    std::int64_t offset = 0;
    std::chrono::steady_clock::time_point next_read;
    bool is_over = false;
  };

  void tell_page(const RunRecord& run, int attempt, Position& position);

  Records& records_;
  std::map<AttemptId, Position> positions_;
};

// Tells the last lines of standard error if the run has ended without success.
void tell_last_errors(Records& records, const RunRecord& run);

}  // namespace troupe::cli
