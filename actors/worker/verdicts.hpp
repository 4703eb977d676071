#pragma once

#include <optional>

#include "messages/evidence.hpp"
#include "messages/run.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Applies the verdict table. A report file is no evidence, so it plays no part.
Verdict judge(const Evidence& evidence);

// Judges the shell command of a set-up or a check.
Verdict judge_command(Evidence evidence);

// In a family, a check has completed once it has a result, since a failure may be the wanted one.
Verdict judge_check(const Evidence& evidence, Role role);

Verdict judge(const ExitMarker& marker);

// Returns when the next attempt is due, if there is to be one.
std::optional<Instant> retry_time(const Verdict& verdict, const Assignment& job, Instant ended_at);

// Returns all that is to be stored about an attempt that has ended.
FinishAttempt conclude(const Assignment& job, const Evidence& evidence, Instant now);

}  // namespace troupe
