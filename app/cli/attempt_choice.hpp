#pragma once

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "messages/run.hpp"

// `logs` and `transcript` choose and follow a run's attempts in the same way.
namespace troupe::cli {

inline Result<AttemptId> first_attempt(const RunRecord& run, const LogOptions& options) {
  const int latest = static_cast<int>(run.attempts.size());
  if (options.attempt > latest) {
    return fail(Fault::not_found, fmt::format("run {} has made {} attempt{}", run.id.text, latest,
                                              latest == 1 ? "" : "s"));
  }
  return AttemptId{run.id, options.attempt > 0 ? options.attempt : std::max(latest, 1)};
}

// Returns false once the attempt has ended, or once it is clear that it will not start.
inline bool will_print_more(const RunRecord& run, int attempt) {
  return !has_ended(run.state) && run.state != RunState::manual_required &&
         std::ssize(run.attempts) <= attempt;
}

// Shows the first attempt. A run that is followed also has its later attempts shown.
inline Outcome each_attempt(AttemptId attempt, const LogOptions& options,
                            const std::function<Result<RunRecord>(const AttemptId&)>& show) {
  for (;; ++attempt.number) {
    const auto run = show(attempt);
    if (!run || !options.follow || options.attempt > 0 ||
        std::ssize(run->attempts) <= attempt.number) {
      return run.map([](const RunRecord&) { return Exit::success; });
    }
  }
}

}  // namespace troupe::cli
