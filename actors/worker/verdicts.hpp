#pragma once

#include <optional>

#include "messages/evidence.hpp"
#include "messages/run.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Applies the verdict table. A report file is no evidence, so it plays no part.
Verdict judge(const Evidence& evidence);

Verdict judge(const ExitMarker& marker);

// Returns when the next attempt is due, if there is to be one.
std::optional<Instant> retry_time(const Verdict& verdict, const Assignment& job, Instant ended_at);

// Returns all that is to be stored about an attempt that has ended.
FinishAttempt conclude(const Assignment& job, const Evidence& evidence, Instant now);

}  // namespace troupe
