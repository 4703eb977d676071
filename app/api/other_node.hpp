#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "messages/run.hpp"

namespace troupe {

// Returns the node that has the files of an attempt, by default the last, unless that node is
// `own`. Outside a cluster `own` is empty and all files are local, whatever the machine was called
// at the time.
inline std::optional<std::string> node_with_files(const RunRecord& run, std::optional<int> attempt,
                                                  const std::string& own) {
  const auto found =
      std::ranges::find(run.attempts, attempt.value_or(static_cast<int>(run.attempts.size())),
                        &AttemptRecord::number);
  return own.empty() || found == run.attempts.end() || found->node == own
             ? std::nullopt
             : std::optional(found->node);
}

}  // namespace troupe
