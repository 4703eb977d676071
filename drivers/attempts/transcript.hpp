#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "drivers/agents/activity_entry.hpp"
#include "messages/failure.hpp"
#include "messages/run.hpp"

namespace troupe {

struct TranscriptQuery {
  std::optional<int> attempt;  // The default is the last attempt.
  std::int64_t offset = 0;     // This is the `next` of the page before.
  bool tail = false;           // Only the last steps are wanted, whatever the offset.
};

// A Transcript is one page of an attempt's steps.
struct Transcript {
  int attempt = 0;  // This is 0 until the run has started.
  Activity steps;
  std::int64_t next = 0;
  bool more = false;     // More steps can be read at once.
  bool skipped = false;  // The log was full, and part of it was left out.
  std::string errors;    // This is the end of standard error.
};

// Reads a page of an attempt's output, which must be on this node. An agent's events are put into
// words, and other lines stay as they are. The log is masked already, but decoding it can bring a
// secret together again, so the `secrets` are masked once more. Fails if there is no such attempt.
Result<Transcript> read_transcript(const std::filesystem::path& state, const RunRecord& run,
                                   const TranscriptQuery& query,
                                   const std::vector<std::string>& secrets = {});

}  // namespace troupe
